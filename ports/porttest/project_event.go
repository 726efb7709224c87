package porttest

import (
	"context"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// ProjectEvents checks ProjectEvent, on a store whose table is built in or mapped.
func ProjectEvents(t *testing.T, open func(t *testing.T) ProjectFixture) {
	t.Helper()
	run(t, open, []rule[ProjectFixture]{
		{"a project's event is that of its refresh, before the commit too", eventIsThatOfRefresh},
		{"a missing project is an error that spares the transaction", missingProjectHasNoEvent},
	})
}

func projectEvent(ctx context.Context, t *testing.T, tx ports.Tx, id project.ID) event.Outgoing {
	t.Helper()
	upserted, err := tx.ProjectEvent(ctx, id)
	must(t, "ProjectEvent", err)
	return upserted
}

func eventIsThatOfRefresh(ctx context.Context, t *testing.T, f ProjectFixture) {
	p := placement(1, 16, 7)
	f.put(t, p)
	commit(ctx, t, f.Store, func(ctx context.Context, tx ports.Tx) {
		first := projectEvent(ctx, t, tx, p.ID)
		rename, _ := renamed(p, awkwardText)
		refreshed := refresh(ctx, t, tx, rename)
		second := projectEvent(ctx, t, tx, p.ID)

		wantRecent(t, "the event's time", second.OccurredAt)
		if first.Version != p.Version || !second.OccurredAt.After(first.OccurredAt) {
			t.Errorf("version %d at %s was followed by %d at %s", first.Version, first.OccurredAt, second.Version, second.OccurredAt)
		}
		for i := range refreshed {
			refreshed[i].OccurredAt = second.OccurredAt
		}
		equal(t, "ProjectEvent after a refresh", refreshed, []event.Outgoing{second})
	})
}

func missingProjectHasNoEvent(ctx context.Context, t *testing.T, f ProjectFixture) {
	p := placement(1, 16, 7)
	f.put(t, p)
	commit(ctx, t, f.Store, func(ctx context.Context, tx ports.Tx) {
		_, err := tx.ProjectEvent(ctx, numberedID(404))
		wantError(t, "ProjectEvent", err, project.ErrNotFound)
		equal(t, "the project of the next event", p.ID, projectEvent(ctx, t, tx, p.ID).AggregateID)
	})
}
