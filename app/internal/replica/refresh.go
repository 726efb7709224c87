package replica

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// A name refresh that loses to edits is tried immediatePasses times within its
// transaction, and then once in each of delayedPasses later ones.
const (
	immediatePasses = 3
	delayedPasses   = 5
)

func noTrace(int) event.Trace { return event.Trace{} }

// refreshed counts the projects that a name refresh changed.
type refreshed struct {
	projects int
	// byCause counts a project that got two names for both.
	byCause map[int]int
}

// lostRefresh lists the renames whose projects kept changing under the refresh.
type lostRefresh struct{ renames []handbook.Rename }

func (l *lostRefresh) Error() string {
	return fmt.Sprintf("the projects of %s were edited during their name refresh", l.renames[0].Key)
}

// refresh carries renames into the projects and enqueues their events (HR-6).
// Projects that were edited meanwhile are read again, in up to so many passes.
func (h *Handler) refresh(
	ctx context.Context, tx ports.Tx, renames []handbook.Rename, passes int, traceOf func(cause int) event.Trace,
) (done refreshed, err error) {
	projects := tx.Projects()
	if projects == nil || len(renames) == 0 {
		return refreshed{}, nil
	}
	ctx, end := h.Reporter.Span(ctx, "refresh")
	defer func() { end(err) }()

	r := refresher{
		tx: tx, projects: projects, all: renames, traceOf: traceOf,
		traces: map[int]event.Trace{}, done: refreshed{byCause: map[int]int{}},
	}
	for range passes {
		r.lost = project.Renames{}
		err := projects.Find(ctx, project.FilterFor(renames), func(page []project.Placement) error {
			return r.refreshPage(ctx, page)
		})
		if errors.Is(err, ports.ErrLockWait) && len(renames) == 1 {
			err = fmt.Errorf("refresh the projects of %s: %w", renames[0].Key, err)
		}
		if err != nil || len(r.lost) == 0 {
			return r.done, err
		}
		renames = slices.Collect(maps.Values(r.lost))
	}
	return refreshed{}, &lostRefresh{renames: renames}
}

type refresher struct {
	tx       ports.Tx
	projects ports.ProjectStore
	all      []handbook.Rename
	index    project.Renames // of all, built once a project turns up: most new cities have none
	traceOf  func(cause int) event.Trace
	traces   map[int]event.Trace

	done refreshed
	lost project.Renames
}

func (r *refresher) refreshPage(ctx context.Context, page []project.Placement) error {
	if r.index == nil && len(page) > 0 {
		r.index = project.NewRenames(r.all)
	}
	type pending struct {
		renames []handbook.Rename
		trace   event.Trace
	}
	refreshes := make([]project.Refresh, 0, len(page))
	waiting := make(map[project.ID]pending, len(page))
	for _, stored := range page {
		if renamed, used := r.index.Apply(stored); len(used) > 0 {
			trace := r.trace(max(used[0].Cause, used[len(used)-1].Cause))
			refreshes = append(refreshes, project.Refresh{Placement: renamed, Trace: trace})
			waiting[stored.ID] = pending{used, trace}
		}
	}
	if len(refreshes) == 0 {
		return nil
	}

	events, err := r.projects.Refresh(ctx, refreshes)
	if err != nil {
		return err
	}
	for i, e := range events {
		p, asked := waiting[e.AggregateID]
		if !asked {
			return fmt.Errorf("the project store returned an event for %s, which it was not asked to refresh, or two", e.AggregateID)
		}
		delete(waiting, e.AggregateID)
		events[i].Trace = p.trace
		r.done.projects++
		for _, rename := range p.renames {
			r.done.byCause[rename.Cause]++
		}
	}
	for _, p := range waiting {
		maps.Copy(r.lost, project.NewRenames(p.renames))
	}
	return r.tx.Enqueue(ctx, slices.DeleteFunc(events, func(e event.Outgoing) bool { return e.Payload == nil })...)
}

// trace gives all the projects of one cause the same trace, also if it is a new one.
func (r *refresher) trace(cause int) event.Trace {
	if _, known := r.traces[cause]; !known {
		r.traces[cause] = r.traceOf(cause).OrNew(uuid.New())
	}
	return r.traces[cause]
}
