package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// findRefused returns the batch.Refusals behind a refused insert. It tries rows by inserting them,
// so if it finds none, the batch is stored.
func (w *write[R]) findRefused(ctx context.Context, rows []R, plan dimension.Plan) error {
	s := search[R]{store: w.Store, rows: rows, winners: plan.Winners}
	refused, err := event.Search{
		Candidates: plan.Candidates(),
		Screen:     func() (map[int]*event.Defect, error) { return w.screen(ctx, rows) },
		Try:        func(entities [][]int) error { return s.try(ctx, entities) },
	}.Run()
	if err != nil {
		return err
	}
	if err := s.doubts.Resolve(); err != nil || len(refused) == 0 {
		return err
	}
	return batch.Refusals(refused)
}

// screen finds nothing if the store cannot tell. Inserts then find the rows, or meet the outage.
func (w *write[R]) screen(ctx context.Context, rows []R) (map[int]*event.Defect, error) {
	defects, err := w.Store.Screen(ctx, rows)
	if _, objected := errors.AsType[*ports.Objection](err); objected {
		return nil, fmt.Errorf("%w: %w", ports.ErrUnavailable, err)
	}
	if err != nil {
		w.Reporter.Log.WarnContext(ctx, "could not screen the rows, so finding the refused ones by smaller inserts", "error", err)
		return map[int]*event.Defect{}, nil
	}
	return defects, nil
}

// search finds by inserts the refused rows that the store could not screen.
type search[R dimension.Row] struct {
	store   ports.DimensionStore[R]
	rows    []R
	winners []int
	doubts  event.Doubts
}

func (s *search[R]) try(ctx context.Context, entities [][]int) error {
	best := make([]R, len(entities))
	for n, snapshots := range entities {
		best[n] = s.rows[snapshots[0]]
	}
	err := s.store.Insert(ctx, best)
	raised, objected := errors.AsType[*ports.Objection](err)
	if !objected {
		return err
	}
	if len(entities) == 1 {
		suspect := entities[0][0]
		if err := s.doubts.Raise(raised.Rule, func() error { return s.confirm(ctx, suspect, raised) }); err != nil {
			return err
		}
	}
	return raised.Defect()
}

// confirm takes its controls from the batch: an insert cannot be undone, and these are to be stored anyway.
func (s *search[R]) confirm(ctx context.Context, suspect int, raised *ports.Objection) error {
	others := slices.DeleteFunc(slices.Clone(s.winners), func(i int) bool { return i == suspect })
	err := event.Confirm(suspect, event.Spread(others), func(i int) (bool, error) {
		err := s.store.Insert(ctx, s.rows[i:i+1])
		if batch.IsRefusal(err) {
			return false, nil
		}
		return err == nil, err
	})
	if err != nil {
		// As an outage the batch stays whole, and so keeps the events that can serve as controls.
		return fmt.Errorf("%w: it refused %s, but %w: %w", ports.ErrUnavailable, s.rows[suspect].Key(), err, raised)
	}
	return nil
}
