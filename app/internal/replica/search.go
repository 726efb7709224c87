package replica

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// search looks for the events that a store refuses, in a transaction that is rolled back.
type search struct {
	*Handler
	tx       ports.Tx
	events   []*Event
	contests []contest
	found    []suspect
}

// suspect is an event whose row, or whose name in the projects, was not written.
type suspect struct {
	contest    contest
	event      int
	inProjects bool
	err        error
}

// searchInOnePass tries the rows and, if all of them pass, the names in the projects.
// It finds nothing on a store that is no ports.RecordTrier.
func (h *Handler) searchInOnePass(ctx context.Context, events []*Event, opts options, refusals batch.Refusals) error {
	return h.atomically(ctx, opts.lockWait, func(ctx context.Context, tx ports.Tx) error {
		trier, ok := tx.(ports.RecordTrier)
		if !ok {
			return errRollback
		}
		plan, stored, err := planBatch(ctx, tx, events, opts)
		if err != nil {
			return err
		}
		s := search{Handler: h, tx: tx, events: events, contests: contestsOf(events, plan, stored, opts.guard)}
		if err = s.tryRows(ctx, trier); err == nil && len(s.found) == 0 {
			err = s.tryNames(ctx)
		}
		if err == nil {
			err = s.confirmObjections(ctx)
		}
		if err != nil {
			return err
		}
		for _, found := range s.found {
			refusals[found.event] = defectOf(found.err)
		}
		return errRollback
	})
}

func (s *search) tryRows(ctx context.Context, trier ports.RecordTrier) error {
	choices := make([]ports.Choice, len(s.contests))
	for n, c := range s.contests {
		choices[n].Stored = c.stored != nil
		for _, i := range c.events {
			choices[n].Snapshots = append(choices[n].Snapshots, s.events[i].Row)
		}
	}
	refusals, err := trier.TryRecords(ctx, choices)
	for _, r := range refusals {
		c := s.contests[r.Choice]
		s.found = append(s.found, suspect{contest: c, event: c.events[r.Snapshot], err: r.Err})
	}
	return err
}

// tryNames goes through the renames once, in steps that grow while they pass and shrink
// when they fail. With something found, it stops before saves have waited long.
func (s *search) tryNames(ctx context.Context) error {
	left, err := s.renamesWithProjects(ctx)
	began := time.Now()
	for step, passed := 1, 0; err == nil && len(left) > 0 && (len(s.found) == 0 || time.Since(began) < patience); {
		step = min(step, len(left))
		renames := make([]handbook.Rename, step)
		for n, c := range left[:step] {
			row := &s.events[c.events[0]].Row
			renames[n] = handbook.Rename{Key: row.Key(), Name: row.Name}
		}
		switch failure := s.tx.Attempt(ctx, func() error { return s.rename(ctx, renames...) }); {
		case failure == nil:
			passed += step
			left, step = left[step:], max(1, passed/2)
		case !isRefusal(failure):
			err = failure
		case step > 1:
			step, passed = max(1, step/4), 0
		default:
			c := &left[0]
			s.found, passed = append(s.found, suspect{*c, c.events[0], true, failure}), 0
			if c.events = c.events[1:]; len(c.events) == 0 || c.stored != nil && s.events[c.events[0]].Row.Name == c.stored.Name {
				left = left[1:]
			}
		}
	}
	return err
}

// renamesWithProjects leaves out the places that have none, as most do.
func (s *search) renamesWithProjects(ctx context.Context) ([]contest, error) {
	keyOf := func(c contest) handbook.Key { return s.events[c.events[0]].Row.Key() }
	var renames []handbook.Rename
	for _, c := range s.contests {
		if c.renames {
			renames = append(renames, handbook.Rename{Key: keyOf(c)})
		}
	}
	if len(renames) == 0 || s.tx.Projects() == nil {
		return nil, nil
	}
	inhabited := map[handbook.Key]bool{}
	err := s.tx.Projects().Find(ctx, project.FilterFor(renames), func(page []project.Placement) error {
		for _, p := range page {
			for _, place := range p.Places() {
				inhabited[place] = true
			}
		}
		return nil
	})
	return slices.DeleteFunc(slices.Clone(s.contests), func(c contest) bool { return !c.renames || !inhabited[keyOf(c)] }), err
}

func (s *search) rename(ctx context.Context, renames ...handbook.Rename) error {
	_, err := s.refresh(ctx, s.tx, renames, 1, func(int) event.Trace { return event.Trace{} })
	if _, lost := errors.AsType[*lostRefresh](err); lost {
		return nil // not a refusal, and the next real attempt will meet it
	}
	return err
}

func defectOf(err error) *event.Defect {
	if objection, ok := errors.AsType[*ports.Objection](err); ok {
		return &event.Defect{Code: event.CodeStoreRefused, Reason: objection.Reason}
	}
	defect, _ := errors.AsType[*event.Defect](err)
	return defect
}
