package operate

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// replay applies letters a batch at a time.
type replay[R any] struct {
	*Operator[R]
	dryRun, corrected bool
	report            ReplayReport

	events []*source.Event[R]
	ids    []event.Origin
	bytes  int
}

// add puts a letter in the batch. If it is applied, id is resolved in the ledger, unless id is zero.
func (r *replay[R]) add(ctx context.Context, letter event.Letter, id event.Origin) error {
	if err := r.Source.Ready(ctx); err != nil {
		return err
	}
	e := r.Source.Decode([]event.Message{letter.Source})[0]
	if letter.Truncated {
		e.Defect = event.Defectf(event.CodeTooLarge,
			"the letter was cut to fit its topic; replay a file with the whole value and no x-dlq-truncated header")
	}
	r.events, r.ids, r.bytes = append(r.events, e), append(r.ids, id), r.bytes+letter.Source.Size()
	if len(r.events) < r.BatchSize && r.bytes < batch.MaxBytes {
		return nil
	}
	return r.flush(ctx)
}

// flush writes the ledger after the store. A crash between the two leaves
// letters listed, and replaying those again changes nothing.
func (r *replay[R]) flush(ctx context.Context) error {
	result, err := r.Copy.Replay(ctx, r.events, r.dryRun)
	if err != nil {
		return fmt.Errorf("store a batch: %w", err)
	}
	stored, err := r.storedRows(ctx, result)
	if err != nil {
		return err
	}
	if err := r.noteCorrections(ctx); err != nil {
		return err
	}
	resolved := map[event.Resolution][]event.Origin{}
	for i, e := range r.events {
		r.report.Add(result.Outcomes[i])
		how, ok := event.ResolutionOf(result.Outcomes[i], r.corrected, e.Storable() && stored[r.Copy.Print(&e.Row)])
		switch {
		case ok && r.ids[i] != (event.Origin{}) && !r.dryRun:
			resolved[how] = append(resolved[how], r.ids[i])
		case !ok && len(r.report.StillDead) < maxExamples:
			r.report.StillDead = append(r.report.StillDead, cmp.Or(r.ids[i], e.Message.Origin()).String()+": "+e.Defect.Error())
		}
	}
	r.events, r.ids, r.bytes = nil, nil, 0

	for how, letters := range resolved {
		if err := r.Book.Resolve(ctx, how, letters); err != nil {
			return err
		}
		r.report.Resolved += len(letters)
	}
	return nil
}

// storedRows returns the rows that made events stale. One of them may be the event's
// own, from a replay that ended before it wrote the ledger.
func (r *replay[R]) storedRows(ctx context.Context, result batch.Result) (map[audit.Print]bool, error) {
	var keys []audit.Key
	for i, e := range r.events {
		if result.Outcomes[i] == event.Stale {
			keys = append(keys, r.Copy.Print(&e.Row).Key)
		}
	}
	stored := map[audit.Print]bool{}
	if len(keys) == 0 {
		return stored, nil
	}
	rows, err := r.Copy.Rows(ctx, keys)
	for i := range rows {
		stored[r.Copy.Print(&rows[i])] = true
	}
	return stored, err
}

// noteCorrections lets an audit tell a corrected row from one that is wrongly ahead.
func (r *replay[R]) noteCorrections(ctx context.Context) error {
	var rows []audit.Print
	for _, e := range r.events {
		if r.corrected && !r.dryRun && e.Storable() {
			rows = append(rows, r.Copy.Print(&e.Row))
		}
	}
	return r.Book.NoteCorrections(ctx, rows)
}

func (r *replay[R]) finish(ctx context.Context) error {
	if err := r.flush(ctx); err != nil || r.report.Resolved == 0 {
		return err
	}
	return r.Letters.MoveBookmark(ctx)
}
