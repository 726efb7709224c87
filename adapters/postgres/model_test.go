package postgres_test

import (
	"context"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestAGroupsNameIsOnlyText(t *testing.T) {
	store := migrated(t, open(t, stacktest.PostgresDSN(t)), postgres.Config{Schema: `a.b ?TableAlias ?`})
	const group = `it's \' ? {schema} $1`
	letter, partition := event.Origin{Topic: group, Offset: 1}, event.Partition{Topic: group}
	must(t, store.Record(t.Context(), group, []ledger.Entry{ledger.Resolve(letter, event.Discarded)}))
	must(t, store.Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) error {
		return tx.SetPositions(ctx, group, event.Positions{partition: 7})
	}))
	if got, err := store.Entries(t.Context(), group, ledger.Letter); len(got) != 1 || got[0].Origin != letter {
		t.Errorf("Entries = %v, %v", got, err)
	}
	if got, err := store.Positions(t.Context(), group); got[partition] != 7 {
		t.Errorf("Positions = %v, %v", got, err)
	}
	if got, err := store.Backlog(t.Context()); got != (ports.Backlog{}) || err != nil {
		t.Errorf("Backlog = %v, %v", got, err)
	}
}
