package app

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/progress"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// Report is what Verify or Rebuild found, and what Rebuild did about it.
type Report = audit.Report

// Progress is told how many offsets a long command has read, out of a total
// that may grow. It may be nil.
type Progress func(done, total int64)

// Verify reads the topics from their start and compares them with the copy. It
// changes nothing, and a stream that is running causes no false drift. It keeps
// about 100 bytes for each row.
func (s *Stream[R]) Verify(ctx context.Context, progress Progress) (Report, error) {
	pass, err := s.gate.Check(ctx)
	if err != nil {
		return Report{}, err
	}
	c := s.newComparison(pass.Source, audit.ConsumedEvents, &source.Meter{Tell: progress})
	if err := c.run(ctx); err != nil {
		return Report{}, err
	}
	err = s.handler.AuditProjects(ctx, &c.report, false)
	return c.report, err
}

// comparison judges every row against the events of its topics.
type comparison[R any] struct {
	*Stream[R]
	source source.Source[R]
	meter  *source.Meter
	// only limits it to some records, unless it is nil.
	only map[audit.Key]bool

	extent progress.Extent
	// consumed has the offset in each partition before which every event is stored.
	consumed event.Positions
	decided  ledger.Decisions
	expected *audit.Expectation

	report Report
	losses []event.Span
	ahead  map[audit.Key]bool
}

func (s *Stream[R]) newComparison(src source.Source[R], scope audit.Scope, meter *source.Meter) *comparison[R] {
	return &comparison[R]{
		Stream: s, source: src, meter: meter,
		consumed: event.Positions{}, decided: ledger.Decisions{}, expected: audit.NewExpectation(scope), ahead: map[audit.Key]bool{},
	}
}

func (c *comparison[R]) covers(key audit.Key) bool { return c.only == nil || c.only[key] }

func (c *comparison[R]) run(ctx context.Context) error {
	// Positions come first: whatever they cover is in the letters and rows that are read later.
	stored, err := c.state.Positions(ctx)
	if err != nil {
		return err
	}
	if err := c.readDecisions(ctx); err != nil {
		return err
	}
	c.extent, err = c.progress.Extent(ctx, c.Topics()...)
	if err != nil {
		return err
	}
	for _, bounds := range c.extent.Bounds {
		c.consumed[bounds.Partition] = stored.Rest(bounds).From
	}
	if err := c.noteUnreadable(ctx); err != nil {
		return err
	}
	if err := c.readEvents(ctx); err != nil {
		return err
	}
	return c.readRows(ctx)
}

// readDecisions reads what the dead-letter topic and then the ledger say of the events. In that
// order, a letter that is resolved meanwhile is in one of the two.
func (c *comparison[R]) readDecisions(ctx context.Context) error {
	c.report.UnresolvedLetters = 0
	err := c.letters.Unresolved(ctx, &source.Meter{}, func(letter event.Letter) error {
		c.decided.AddUnresolved(letter.ID())
		c.report.UnresolvedLetters++
		return nil
	})
	if unlessNoTopic(err) != nil {
		return err
	}
	entries, err := c.state.Entries(ctx, ledger.Letter, ledger.Overruled)
	if err != nil {
		return err
	}
	c.decided.Add(entries)
	corrections, err := c.state.Entries(ctx, ledger.Correction)
	for _, row := range corrections {
		c.expected.Allow(audit.Key(row.Record), row.Version)
	}
	return err
}

// noteUnreadable reports the offsets that retention took, or an open transaction hides.
func (c *comparison[R]) noteUnreadable(ctx context.Context) error {
	losses, err := c.state.Losses(ctx, c.extent.Removed()...)
	if err != nil {
		return err
	}
	c.losses = losses.All()
	for _, span := range c.losses {
		c.report.NoteSpan(audit.Lost, span, "")
	}
	for _, open := range c.extent.Open {
		why := ", behind a transaction that is open since " + open.Since.UTC().Format(time.RFC3339)
		c.report.NoteSpan(audit.Pending, open.Hidden, why)
		if time.Since(open.Since) > c.settings.freshness {
			c.report.NoteSpan(audit.Overdue, open.Hidden, why)
		}
	}
	return nil
}

// audited returns an event of partition as the domain takes it.
func (c *comparison[R]) audited(partition event.Partition, e *source.Event[R]) audit.Event {
	audited := audit.Event{
		HasRow: e.Storable(), Defective: e.Defect != nil,
		Consumed: e.Message.Offset < c.consumed[partition], Decision: c.decided[e.Message.Origin()],
	}
	if audited.HasRow {
		audited.Snapshot = c.handler.Fingerprint(&e.Row, 0)
	}
	return audited
}

// readEvents builds the expectation, and reports the events that are not part of it.
func (c *comparison[R]) readEvents(ctx context.Context) error {
	due := time.Now().Add(-c.settings.freshness)
	defer c.expected.EndEvents()
	return c.source.Read(ctx, c.extent.Bounds, c.meter, func(partition event.Partition, e *source.Event[R]) error {
		audited := c.audited(partition, e)
		if !c.covers(audited.Snapshot.Key) {
			return nil
		}
		c.report.Events++
		finding, found := c.expected.Add(audited)
		if found {
			c.report.Note(finding, e.Message.Origin().String)
		}
		if finding == audit.Pending && e.Message.Timestamp.Before(due) {
			c.report.Note(audit.Overdue, e.Message.Origin().String)
		}
		return nil
	})
}

// readRows compares each row. A row may come from an event that arrived after the topics
// were read, so it reads the new events before each page.
func (c *comparison[R]) readRows(ctx context.Context) error {
	read := event.Positions{}
	for _, span := range c.extent.Bounds {
		read[span.Partition] = span.To
	}
	err := c.handler.Scan(ctx, &c.report, func(rows []R) error {
		if err := c.allowLateEvents(ctx, read); err != nil {
			return err
		}
		for i := range rows {
			c.compare(&rows[i])
		}
		return nil
	})
	if err != nil {
		return err
	}
	for key := range c.expected.Missing() {
		c.report.Note(audit.Missing, func() string { return c.handler.Describe(key) })
	}
	return nil
}

func (c *comparison[R]) compare(row *R) {
	key := c.handler.Key(row)
	if !c.covers(key) {
		return
	}
	c.report.Rows++
	finding, found := c.expected.Compare(c.handler.Fingerprint(row, c.expected.Omitted(key)))
	if found {
		c.report.Note(finding, func() string { return c.handler.Describe(key) })
	}
	if finding == audit.Ahead {
		c.ahead[key] = true
	}
}

// allowLateEvents allows the events from the positions in read on, and moves those to the topics' ends.
func (c *comparison[R]) allowLateEvents(ctx context.Context, read event.Positions) error {
	late, err := c.source.Bounds(ctx)
	if err != nil {
		return err
	}
	for i, bounds := range late {
		late[i] = read.Rest(bounds)
		read[bounds.Partition] = bounds.To
	}
	return c.source.Read(ctx, late, &source.Meter{}, func(_ event.Partition, e *source.Event[R]) error {
		if e.Storable() {
			snapshot := c.handler.Fingerprint(&e.Row, 0)
			c.expected.Allow(snapshot.Key, snapshot.Version)
		}
		return nil
	})
}
