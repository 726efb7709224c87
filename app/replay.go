package app

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// rowsPerRead bounds the stored rows that a replay holds, each of which may be a megabyte.
const rowsPerRead = 32

// auditAfterReplay is ample for a dimension's consumers to learn the times of the replayed rows. A
// higher version that they store until then may lose to such a row, which the audit mends.
const auditAfterReplay = 2 * time.Minute

// ReplayOptions says what to replay, and how.
type ReplayOptions struct {
	Filter LetterFilter
	// DryRun reports what would happen and changes nothing. On a dimension it
	// may miss a row that the table would refuse.
	DryRun   bool
	Progress Progress
}

// ReplayReport counts replayed events by outcome. Those that are Dead stay listed.
type ReplayReport struct {
	event.Tally
	// Resolved counts the letters that are no longer listed.
	Resolved int
	// StillDead gives the reasons of the first few events that failed again.
	StillDead []string
}

// Replay applies dead letters as the consumer would, and resolves those that no
// longer fail. It writes nothing to any topic: on the source topic, compaction
// would keep the old snapshot and other consumers would see it.
//
// With Filter.Discarded it takes discards back. A letter that fails again stays discarded.
func (s *Stream[R]) Replay(ctx context.Context, opts ReplayOptions) (ReplayReport, error) {
	r := replay[R]{Stream: s, dryRun: opts.DryRun}
	return r.run(ctx, func(add func(replayed) error) error {
		return s.matchingLetters(ctx, opts.Filter, &source.Meter{Tell: opts.Progress}, func(letter event.Letter) error {
			return add(replayed{letter, letter.ID()})
		})
	})
}

// ReplayCorrected is Replay for events that someone has corrected. Each resolves the
// dead letter that its x-source-topic, x-original-partition and
// x-original-offset headers name, if there is one.
func (s *Stream[R]) ReplayCorrected(ctx context.Context, events []event.Message, opts ReplayOptions) (ReplayReport, error) {
	r := replay[R]{Stream: s, dryRun: opts.DryRun, corrected: true}
	return r.run(ctx, func(add func(replayed) error) error { return s.correctedLetters(ctx, events, opts, add) })
}

// correctedLetters gives each event that matches to add, with the letter that it resolves.
func (s *Stream[R]) correctedLetters(ctx context.Context, events []event.Message, opts ReplayOptions, add func(replayed) error) error {
	if err := opts.Filter.Check(); err != nil {
		return err
	}
	// A corrected event may lack its letter's timestamp, so the letters go by their ids as text.
	wanted := map[string]bool{}
	for _, corrected := range events {
		letter, _ := event.ParseLetter(corrected)
		wanted[letter.ID().String()] = true
	}
	originals := map[string]replayed{}
	meter := &source.Meter{Tell: opts.Progress}
	meter.Expect(int64(len(events)))
	err := s.readLetters(ctx, opts.Filter.Discarded, meter, func(letter event.Letter) error {
		if id := letter.ID().String(); wanted[id] {
			timestampOnly := event.Letter{Source: event.Message{Timestamp: letter.Source.Timestamp}}
			originals[id] = replayed{timestampOnly, letter.ID()}
		}
		return nil
	})
	if unlessNoTopic(err) != nil {
		return err
	}

	for _, corrected := range events {
		meter.Advance(1)
		letter, named := event.ParseLetter(corrected)
		next := replayed{letter: letter}
		if original, ok := originals[letter.ID().String()]; ok && named {
			next.resolves = original.resolves
			next.letter.Source.Timestamp = original.letter.Source.Timestamp
		}
		if !opts.Filter.Matches(next.letter) {
			continue
		}
		if err := add(next); err != nil {
			return err
		}
	}
	return nil
}

// replayed is an event to replay.
type replayed struct {
	letter event.Letter
	// resolves is the letter that it settles, or zero.
	resolves event.Origin
}

// replay applies letters a batch at a time.
type replay[R any] struct {
	*Stream[R]
	dryRun, corrected bool
	report            ReplayReport
}

// run replays the letters that read adds.
func (r *replay[R]) run(ctx context.Context, read func(add func(replayed) error) error) (ReplayReport, error) {
	src, err := r.checkForWriting(ctx, r.dryRun)
	if err != nil {
		return ReplayReport{}, err
	}
	buffer := batch.Buffer[replayed]{Size: r.settings.BatchSize, Write: func(letters []replayed) error { return r.apply(ctx, src, letters) }}
	if err := read(func(next replayed) error { return buffer.Add(next, next.letter.Source.Size()) }); err != nil {
		return r.report, err
	}
	if err := buffer.Flush(); err != nil || r.report.Resolved == 0 {
		return r.report, err
	}
	if r.settings.Checkpoints && r.report.Applied > 0 {
		again := time.Now().Add(auditAfterReplay)
		if err := r.updateHistory(ctx, func(h *audit.History) { h.Again = again }); err != nil {
			return r.report, err
		}
	}
	return r.report, r.letters.MoveBookmark(ctx)
}

// apply writes the ledger after the store. A crash between the two leaves
// letters listed, and replaying those again changes nothing.
func (r *replay[R]) apply(ctx context.Context, src source.Source[R], letters []replayed) error {
	sources := make([]event.Letter, len(letters))
	for i, next := range letters {
		sources[i] = next.letter
	}
	events := decodeLetters(src, sources)
	if _, err := r.write(ctx, batch.Batch[R]{Events: events, Purpose: batch.Replay, DryRun: r.dryRun}); err != nil {
		return err
	}
	stored, err := r.storedAlready(ctx, events)
	if err != nil {
		return err
	}

	// Corrections come first, so that no letter is resolved by a row that an audit would call ahead.
	var corrections, resolutions []ledger.Entry
	for i, e := range events {
		r.report.Add(e.Outcome)
		how, settled := event.ResolutionOf(e.Outcome, r.corrected, stored[e])
		if !settled && len(r.report.StillDead) < audit.MaxExamples {
			r.report.StillDead = append(r.report.StillDead, cmp.Or(letters[i].resolves, e.Message.Origin()).String()+": "+e.Defect.Error())
		}
		if settled && letters[i].resolves != (event.Origin{}) {
			resolutions = append(resolutions, ledger.Resolve(letters[i].resolves, how))
		}
		if r.corrected && e.Storable() {
			row := r.handler.Fingerprint(&e.Row, 0)
			corrections = append(corrections, ledger.Correct(letters[i].resolves, row.Key, row.Version))
		}
	}
	if r.dryRun {
		return nil
	}
	if err := r.state.Record(ctx, append(corrections, resolutions...)...); err != nil {
		return err
	}
	r.report.Resolved += len(resolutions)
	return nil
}

// storedAlready returns the stale events whose own row is what made them so. A replay that ended
// before it wrote the ledger leaves such rows, perhaps with a later time than their own.
func (r *replay[R]) storedAlready(ctx context.Context, events []*source.Event[R]) (map[*source.Event[R]]bool, error) {
	stale := map[audit.Key][]int{}
	for i, e := range events {
		if e.Outcome == event.Stale {
			key := r.handler.Key(&e.Row)
			stale[key] = append(stale[key], i)
		}
	}
	stored := map[*source.Event[R]]bool{}
	if len(stale) == 0 {
		return stored, nil
	}
	versions, err := r.handler.Versions(ctx, slices.Collect(maps.Keys(stale)))
	if err != nil {
		return nil, err
	}
	var sameVersion []audit.Key
	for key, version := range versions {
		if slices.ContainsFunc(stale[key], func(i int) bool { return r.handler.Version(&events[i].Row) == version }) {
			sameVersion = append(sameVersion, key)
		}
	}

	offered, err := source.StoredForms(ctx, events, r.handler.AsStored)
	if err != nil {
		return nil, err
	}
	for keys := range slices.Chunk(sameVersion, rowsPerRead) {
		rows, err := r.handler.Rows(ctx, keys)
		if err != nil {
			return nil, err
		}
		for i := range rows {
			for _, j := range stale[r.handler.Key(&rows[i])] {
				stored[events[j]] = offered[j] != nil && r.isStoredAs(offered[j], &rows[i])
			}
		}
	}
	return stored, nil
}

func (r *replay[R]) isStoredAs(decoded, row *R) bool {
	offered := r.handler.Fingerprint(decoded, 0)
	stored := r.handler.Fingerprint(row, offered.Omitted)
	return stored.Version == offered.Version && stored.Digest == offered.Digest
}
