package app

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// reading compares one shard of the records: it reads the events, then the rows, and then, if it has to,
// the events again. Keeping their content from the first time would not fit in memory.
type reading[R any] struct {
	*comparison[R]
	shard    *audit.Shard
	expected *audit.Expectation
	// first says that it is the comparison's first, which also reports what is not about a row.
	first    bool
	findings *Report

	events  *snapshot[R]
	waiting audit.WaitingLetters
	// outranked are the records that a rebuild is to settle.
	outranked audit.HighestVersions
	// differing are the rows whose fields the report is to name.
	differing map[audit.Key]differing[R]
	// drift counts the rows to repair, and rows all that the shard has or can get.
	drift, rows int64
}

func (r *reading[R]) run(ctx context.Context) error {
	if err := r.compare(ctx); err != nil {
		return err
	}
	r.entities += r.rows
	lacksLetters := r.first && r.only == nil && r.report.Findings[audit.LetterMissing].Count > 0
	if err := r.findBlocked(ctx); err != nil {
		return err
	}
	if err := r.findDifferences(ctx); err != nil {
		return err
	}
	if err := r.settleOutranked(ctx); err != nil {
		return err
	}
	if r.repairs() && (r.drift > 0 || lacksLetters) {
		if err := r.repair(ctx, lacksLetters); err != nil {
			return err
		}
	}
	maps.DeleteFunc(r.lackedNames, func(key audit.Key, _ string) bool { return r.expected.Damaged(key) })
	return r.resolveLetters(ctx)
}

func (r *reading[R]) compare(ctx context.Context) (err error) {
	r.drift = 0
	r.rows = 0
	r.outranked = audit.HighestVersions{}
	r.events, err = r.takeSnapshot(ctx, r.noteLetter)
	if err != nil {
		return err
	}
	corrections, err := r.state.Entries(ctx, ledger.Correction)
	if err != nil {
		return err
	}
	r.expected.Reset(corrections)
	if r.first {
		r.report.UnresolvedLetters = int64(r.events.unresolved.Len())
		if err := r.noteUnreadable(ctx); err != nil {
			return err
		}
	}
	if err := r.readEvents(ctx); err != nil {
		return err
	}
	return r.readRows(ctx)
}

// noteUnreadable reports the offsets that retention took, or an open transaction hides.
func (r *reading[R]) noteUnreadable(ctx context.Context) error {
	extent := r.events.extent
	losses, err := r.state.Losses(ctx, extent.Removed()...)
	if err != nil {
		return err
	}
	lostLetters, err := r.letters.Lost(ctx)
	if unlessNoTopic(err) != nil {
		return err
	}
	ofEvents := slices.DeleteFunc(losses.All(), func(span event.Span) bool { return span.Partition.Topic == r.names.LetterTopic })
	for _, span := range ofEvents {
		r.report.NoteSpan(audit.Lost, span, "")
	}
	for _, span := range lostLetters {
		r.report.NoteSpan(audit.Lost, span, ", dead letters that were not resolved")
	}
	r.losses = slices.Concat(ofEvents, lostLetters)

	starts, err := r.state.Entries(ctx, ledger.Start)
	if err != nil {
		return err
	}
	r.report.Trimmed = ledger.Trimmed(extent.Bounds, starts)
	for _, open := range extent.Open {
		why := ", behind a transaction that is open since " + open.Since.UTC().Format(time.RFC3339)
		r.report.NoteSpan(audit.Pending, open.Hidden, why)
		if time.Since(open.Since) > r.settings.freshness {
			r.report.NoteSpan(audit.Overdue, open.Hidden, why)
		}
	}
	return nil
}

// readEvents builds the expectation.
func (r *reading[R]) readEvents(ctx context.Context) error {
	due := time.Now().Add(-r.settings.freshness)
	shard := r.shard
	if r.first {
		shard = nil
	}
	return r.events.read(ctx, r.events.extent.Bounds, shard, r.meter, func(e audited[R]) error {
		if r.first {
			r.noteEvent(e, due)
		}
		if r.expected.Add(e.Event) && e.Consumed {
			r.waiting.See(e.Event, e.decoded.Message.Key)
		}
		return nil
	})
}

// noteEvent reports an event that the copy need not hold.
func (r *reading[R]) noteEvent(e audited[R], due time.Time) {
	r.report.Events++
	finding := e.Finding(r.scope())
	if finding != "" {
		r.report.Note(finding, e.Origin.String)
	}
	if finding == audit.Pending && e.decoded.Message.Timestamp.Before(due) {
		r.report.Note(audit.Overdue, e.Origin.String)
	}
	if key, isID := r.handler.ParseKey(e.decoded.Message); e.HasRow && isID && key != e.Snapshot.Key {
		r.keyed = false
	}
}

// readRows compares each row. A row may come from an event that arrived after the topics
// were read, so it reads the new events before each page.
func (r *reading[R]) readRows(ctx context.Context) error {
	cursor := r.events.ends()
	err := r.handler.Scan(ctx, r.shard, func(rows []R) error {
		if err := r.recheckColumns(ctx); err != nil {
			return err
		}
		if err := r.events.readFrom(ctx, cursor, r.addLate); err != nil {
			return err
		}
		for i := range rows {
			if key := r.handler.Key(&rows[i]); r.shard.Has(key) && r.covers(key) {
				r.compareRow(key, &rows[i])
			}
		}
		// Their number is not known ahead, but a progress bar must not stand still meanwhile.
		r.meter.Expect(int64(len(rows)))
		r.meter.Advance(int64(len(rows)))
		return nil
	})
	if err != nil {
		return err
	}
	for key := range r.expected.EndRows() {
		r.rows++
		r.note(key, audit.Missing)
	}
	r.rows += r.expected.Awaited()
	return nil
}

func (r *reading[R]) addLate(e audited[R]) error {
	r.expected.AddLate(e.Event)
	return nil
}

func (r *reading[R]) compareRow(key audit.Key, row *R) {
	r.findings.Rows++
	r.rows++
	finding := r.expected.Compare(key, r.storedRow(row))
	if finding == audit.Different {
		r.noteDiffering(key, row)
	}
	r.note(key, finding)
}

func (c *comparison[R]) storedRow(row *R) audit.Row {
	return func(omitted dimension.ColumnSet) audit.Fingerprint { return c.handler.Fingerprint(row, omitted) }
}

// note reports a row's finding, if it has one, and decides what is to be done about it.
func (r *reading[R]) note(key audit.Key, finding audit.Finding) {
	if finding == "" {
		return
	}
	r.findings.Note(finding, func() string { return r.handler.Describe(key) })
	switch {
	case finding.Repairable():
		r.drift++
	case finding == audit.Ahead && r.opts.TrustLog && !r.expected.CanLower():
		r.findings.Unrepaired.Add(1, func() string {
			return r.handler.Describe(key) + ": the table's engine keeps the highest version, so no insert can lower it: " +
				"DELETE the entity's rows, and rebuild again"
		})
	case finding == audit.Ahead && r.opts.TrustLog:
		r.expected.MarkDrifted(key, finding)
		r.drift++
	case finding == audit.Outranked && r.mode == rebuilding:
		r.outranked.Settle(key)
	}
	if finding == audit.Ahead && r.mode == auditing {
		delete(r.lackedNames, key)
	}
}

// findBlocked tells a last event that lost from one that only repeats an earlier event.
func (r *reading[R]) findBlocked(ctx context.Context) error {
	if !r.expected.HasSuspects() {
		return nil
	}
	err := r.events.read(ctx, r.events.extent.Bounds, r.shard, r.meter, func(e audited[R]) error {
		r.expected.Recall(e.Event)
		return nil
	})
	for key := range r.expected.Blocked() {
		r.note(key, audit.Blocked)
	}
	return err
}

// noteLetter has an audit watch for an event that takes the letter's place.
func (r *reading[R]) noteLetter(letter event.Letter) {
	if r.mode == auditing && r.waiting.HasRoom() {
		e := r.source.Decode([]event.Message{letter.Source})[0]
		r.waiting.Add(letter, r.handler.Version(&e.Row))
	}
}

// resolveLetters resolves those whose record has stored a newer event.
func (r *reading[R]) resolveLetters(ctx context.Context) error {
	superseded := r.waiting.Superseded(r.expected.Sound)
	decided, err := r.decisions(ctx, ledger.RangesOf(superseded)...)
	if err != nil {
		return err
	}
	var entries []ledger.Entry
	for _, letter := range superseded {
		if !decided[letter].Resolved() { // An operator may have come first.
			entries = append(entries, ledger.Resolve(letter, event.Superseded))
		}
	}
	if len(entries) == 0 {
		return nil
	}
	if err := r.recheck(ctx); err != nil {
		return err
	}
	if err := r.state.Record(ctx, entries...); err != nil {
		return err
	}
	r.report.UnresolvedLetters = max(0, r.report.UnresolvedLetters-int64(len(entries)))
	r.reporter.Log.InfoContext(ctx, "more superseded", "letters", len(entries), "first", entries[0].Origin.String())
	return r.letters.MoveBookmark(ctx)
}
