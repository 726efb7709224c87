package replica

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// findRefused returns the batch.Refusals behind a transaction that was refused with cause. It
// finds them in another, which it rolls back.
func (w *write) findRefused(ctx context.Context, cause error) error {
	var refusals batch.Refusals
	err := w.atomically(ctx, w.lockWaits, func(ctx context.Context, tx ports.Tx) (err error) {
		s := search{write: w, tx: tx, stored: map[handbook.Key]handbook.Head{}, objections: map[*event.Defect]objection{}}
		refusals, err = s.find(ctx)
		if err != nil {
			return err
		}
		return errRollback
	})
	defect, isDefect := errors.AsType[*event.Defect](cause)
	switch {
	case !errors.Is(err, errRollback):
		return err
	case len(refusals) > 0:
		return refusals
	case isDefect:
		return fmt.Errorf("the store refused a batch but none of its events: %s", defect.Reason)
	default:
		return cause
	}
}

// search gives an event.Search what it needs of the replica.
type search struct {
	*write
	tx         ports.Tx
	stored     map[handbook.Key]handbook.Head
	candidates [][]int
	// objections has the defects that stand for a ports.Objection, until that is confirmed.
	objections map[*event.Defect]objection
}

type objection struct {
	*ports.Objection
	// toRow says that it was raised for the record's own row, and not for its projects.
	toRow bool
}

func (s *search) find(ctx context.Context) (batch.Refusals, error) {
	// This takes all the locks at once, which keeps their order.
	offered := s.offer(s.events)
	heads, err := s.tx.Lock(ctx, handbook.CeilingsOf(offered, s.guard))
	if err != nil {
		return nil, err
	}
	for _, head := range heads {
		s.stored[head.Key] = head
	}
	s.candidates = handbook.Candidates(offered, s.stored, s.guard)

	began := time.Now()
	refused, err := event.Search{
		Candidates: s.candidates,
		Screen:     func() (map[int]*event.Defect, error) { return s.screen(ctx) },
		Try:        func(records [][]int) error { return s.try(ctx, records) },
		Enough:     func() bool { return time.Since(began) >= lockTimeout }, // Saves are waiting.
	}.Run()
	if err != nil {
		return nil, err
	}
	return refused, s.confirmObjections(ctx, refused)
}

// screen asks the store about the records' own rows.
func (s *search) screen(ctx context.Context) (map[int]*event.Defect, error) {
	choices := make([]ports.Choice, len(s.candidates))
	for n, events := range s.candidates {
		_, choices[n].Stored = s.stored[s.events[events[0]].Row.Key()]
		for _, i := range events {
			choices[n].Snapshots = append(choices[n].Snapshots, s.events[i].Row)
		}
	}
	refusals, err := s.tx.Screen(ctx, choices)
	if err != nil {
		return nil, err
	}
	defects := make(map[int]*event.Defect, len(refusals))
	for _, r := range refusals {
		defects[s.candidates[r.Choice][r.Snapshot]] = s.defectOf(r.Err, true)
	}
	return defects, nil
}

// try applies some records as the batch would, their projects included.
func (s *search) try(ctx context.Context, records [][]int) error {
	indexes := slices.Concat(records...)
	slices.Sort(indexes)
	err := s.tx.Attempt(ctx, func() error {
		_, _, err := s.apply(ctx, s.tx, batch.Pick(s.events, indexes))
		return err
	})
	if batch.IsRefusal(err) {
		return s.defectOf(err, false)
	}
	return unlessLostRefresh(err)
}

// unlessLostRefresh drops an error that is no refusal, and that the next real attempt will meet.
func unlessLostRefresh(err error) error {
	if _, lost := errors.AsType[*lostRefresh](err); lost {
		return nil
	}
	return err
}

func (s *search) defectOf(refusal error, toRow bool) *event.Defect {
	raised, objected := errors.AsType[*ports.Objection](refusal)
	if !objected {
		defect, _ := errors.AsType[*event.Defect](refusal)
		return defect
	}
	defect := raised.Defect()
	s.objections[defect] = objection{raised, toRow}
	return defect
}

// confirmObjections fails unless each rule that objected is about the data. A rule that
// objects to everything, such as a trigger that freezes a table, is an outage.
func (s *search) confirmObjections(ctx context.Context, refused batch.Refusals) error {
	type check struct {
		rule   string
		stored bool
	}
	confirmed := map[check]bool{}
	for i, e := range s.events {
		raised, objected := s.objections[refused[i]]
		if !objected {
			continue
		}
		_, stored := s.stored[e.Row.Key()]
		if confirmed[check{raised.Rule, stored}] {
			continue
		}
		if err := s.confirm(ctx, e.Row, raised); err != nil {
			return err
		}
		confirmed[check{raised.Rule, stored}] = true
	}
	return nil
}

// confirm wants the same write to pass with other data.
func (s *search) confirm(ctx context.Context, row handbook.Record, raised objection) error {
	controls, err := s.controls(ctx, row)
	if err != nil {
		return err
	}
	if !raised.toRow { // Another record has other projects, or none, so it would prove nothing.
		controls = slices.DeleteFunc(controls, func(control handbook.Record) bool { return control.Key() != row.Key() })
	}
	err = event.Confirm(row, controls, func(record handbook.Record) (bool, error) {
		err := s.probe(ctx, record, raised.toRow)
		if batch.IsRefusal(err) || errors.Is(err, ports.ErrConflict) && record != row {
			return false, nil
		}
		return err == nil, err
	})
	if err != nil {
		return fmt.Errorf("the store refused %s, but %w: %w", row.Key(), err, raised.Objection)
	}
	return nil
}

func (s *search) controls(ctx context.Context, row handbook.Record) ([]handbook.Record, error) {
	own, err := s.tx.Read(ctx, []handbook.Key{row.Key()})
	if err != nil || len(own) == 0 {
		return handbook.Controls(row, nil), err
	}
	// Another record of the batch is locked already.
	for _, events := range s.candidates {
		key := s.events[events[0]].Row.Key()
		if _, stored := s.stored[key]; stored && key.Kind == row.Kind && key != row.Key() {
			other, err := s.tx.Read(ctx, []handbook.Key{key})
			return handbook.Controls(row, append(own, other...)), err
		}
	}
	return handbook.Controls(row, own), nil
}

// probe writes record, and unless rowOnly also its name in the projects. It undoes both.
func (s *search) probe(ctx context.Context, record handbook.Record, rowOnly bool) error {
	err := s.tx.Attempt(ctx, func() error {
		if err := s.put(ctx, record); err != nil {
			return err
		}
		if rowOnly || !record.Kind.IsPlace() {
			return errRollback
		}
		renames := []handbook.Rename{{Key: record.Key(), Name: record.Name}}
		if _, err := s.refresh(ctx, s.tx, renames, 1, noTrace); err != nil {
			return err
		}
		return errRollback
	})
	if errors.Is(err, errRollback) {
		return nil
	}
	return unlessLostRefresh(err)
}

func (s *search) put(ctx context.Context, record handbook.Record) error {
	stored, err := s.tx.Read(ctx, []handbook.Key{record.Key()})
	switch {
	case err != nil:
		return err
	case len(stored) == 0:
		return s.tx.Write(ctx, []handbook.Record{record}, nil, handbook.Unguarded)
	default:
		return s.tx.Write(ctx, nil, []handbook.Record{record}, handbook.Unguarded)
	}
}
