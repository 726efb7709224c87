package porttest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

func trace(n int) event.Trace {
	return event.Trace{
		Parent: fmt.Sprintf("00-%032x-%016x-01", n, n), State: "pin=1", CorrelationID: fmt.Sprint("correlation-", n),
	}
}

func aggregatesOf(events []event.Outgoing) []project.ID {
	ids := make([]project.ID, len(events))
	for i, e := range events {
		ids[i] = e.AggregateID
	}
	return ids
}

func refreshSetsNames(ctx context.Context, t *testing.T, f ProjectFixture) {
	a, b, bystander := placement(1, 1, 1), placement(2, 2, 2), placement(3, 1, 1)
	b.Version = 3
	f.put(t, a, b, bystander)

	b.RegionName = "New region"
	refreshA, a := renamed(a, awkwardText)
	refreshB, b := renamed(b, "New city")
	commit(ctx, t, f.Store, func(ctx context.Context, tx ports.Tx) {
		equal(t, "Refresh must return one event for each project, with its id as AggregateID",
			[]project.ID{a.ID, b.ID}, aggregatesOf(refresh(ctx, t, tx, refreshB, refreshA)))
	})
	f.want(ctx, t, "Refresh must store both names, add one to the version and leave other projects alone", a, b, bystander)
}

func refreshSkipsConflicts(ctx context.Context, t *testing.T, f ProjectFixture) {
	edited, current, behind := placement(1, 1, 1), placement(2, 1, 1), placement(3, 1, 1)
	tooOld, _ := renamed(edited, "New city")
	tooNew, _ := renamed(behind, "New city")
	gone, _ := renamed(placement(4, 1, 1), "New city")
	edited.Version, tooNew.Version = 2, 2
	f.put(t, edited, current, behind)

	sound, current := renamed(current, "New city")
	commit(ctx, t, f.Store, func(ctx context.Context, tx ports.Tx) {
		equal(t, "Refresh must return no event, and no error, for a project that is missing or at another version",
			[]project.ID{current.ID}, aggregatesOf(refresh(ctx, t, tx, tooOld, sound, tooNew, gone)))
	})
	f.want(ctx, t, "Refresh must change only projects that are at the stated version", edited, current, behind)
}

func refreshEventsRise(ctx context.Context, t *testing.T, f ProjectFixture) {
	p := placement(1, 1, 1)
	f.put(t, p)
	var last time.Time
	// Two refreshes share each transaction, in which a database's now() stands still.
	for range 2 {
		commit(ctx, t, f.Store, func(ctx context.Context, tx ports.Tx) {
			for range 2 {
				var next project.Refresh
				next, p = renamed(p, fmt.Sprint("City ", p.Version))
				next.Trace = trace(int(p.Version))
				events := refresh(ctx, t, tx, next)
				if len(events) != 1 {
					t.Fatalf("Refresh of one project at its stored version returned %d events, want 1", len(events))
				}
				last = checkRefreshEvent(t, events[0], next, last)
			}
		})
	}
}

// checkRefreshEvent returns the time of e, which must be after last.
func checkRefreshEvent(t *testing.T, e event.Outgoing, cause project.Refresh, last time.Time) time.Time {
	t.Helper()
	if e.Payload == nil {
		return last // The store publishes by its own means.
	}
	equal(t, "an event's Version must be the project's new one", cause.Version+1, e.Version)
	wantRecent(t, "an event's OccurredAt", e.OccurredAt)
	at := e.OccurredAt.Truncate(time.Microsecond)
	if !at.After(last) {
		t.Errorf("version %d has OccurredAt %s, and the one before it %s: it must rise by a microsecond or more, "+
			"or a dimension may keep the older snapshot", e.Version, at, last)
	}
	return at
}

func refreshRollsBack(ctx context.Context, t *testing.T, f ProjectFixture) {
	a, b := placement(1, 1, 1), placement(2, 1, 1)
	f.put(t, a, b)
	refreshA, _ := renamed(a, "New city")
	refreshB, refreshedB := renamed(b, "New city")

	abort(ctx, t, f.Store, func(ctx context.Context, tx ports.Tx) { refresh(ctx, t, tx, refreshA, refreshB) })
	f.want(ctx, t, "a refresh outlived its failed transaction: write through the transaction that the factory is given", a, b)

	commit(ctx, t, f.Store, func(ctx context.Context, tx ports.Tx) {
		refresh(ctx, t, tx, refreshB)
		abortAttempt(ctx, t, tx, func() { refresh(ctx, t, tx, refreshA) })
	})
	f.want(ctx, t, "a failed Attempt must undo its own refresh and no other", a, refreshedB)
}

func racingRefreshesLoseNothing(ctx context.Context, t *testing.T, f ProjectFixture) {
	p := placement(1, 1, 1)
	f.put(t, p)
	f.want(ctx, t, "Find must give what Put made", p)

	race(ctx, t, f.Store, func(ctx context.Context, tx ports.Tx) error {
		return tx.Projects().Find(ctx, project.Filter{CityIDs: []int64{1}}, func(page []project.Placement) error {
			for _, found := range page {
				next, _ := renamed(found, found.CityName+"+")
				events, err := tx.Projects().Refresh(ctx, []project.Refresh{next})
				if err != nil {
					return err
				}
				if len(events) == 0 {
					return ports.ErrConflict
				}
			}
			return nil
		})
	})
	for range racers {
		_, p = renamed(p, p.CityName+"+")
	}
	f.want(ctx, t, "a refresh overwrote a concurrent one: check the version in the statement that writes", p)
}
