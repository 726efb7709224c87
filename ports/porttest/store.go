package porttest

import (
	"context"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// storeRules are those of a ports.Store, for either sort.
func storeRules[S ports.Store]() []rule[S] {
	of := func(check func(context.Context, *testing.T, ports.Store)) func(context.Context, *testing.T, S) {
		return func(ctx context.Context, t *testing.T, store S) { check(ctx, t, store) }
	}
	return []rule[S]{
		{"a migrated store passes its check", of(migratedStorePasses)},
		{"the last position of each partition is kept", of(lastPositionWins)},
		{"the ledger keeps every field of every kind", of(ledgerKeepsEveryKind)},
		{"the ledger keeps the latest entry of each key", of(ledgerKeepsLatestEntry)},
		{"the ledger finds exactly the ranges asked for", of(ledgerFindsRanges)},
		{"the ledger finds several kinds at once", of(ledgerFindsKinds)},
		{"the ledger narrows a range to its entries", of(ledgerFindsExtents)},
		{"the ledger forgets exactly the keys given", of(ledgerForgets)},
		{"a forgotten entry can be recorded again", of(ledgerRecordsAgain)},
		{"the description has a place, and does not change", of(descriptionHasAPlace)},
		{"every field of a definition's record is kept", of(recordsAreKept)},
		{"only the next revision of a record is stored", of(onlyTheNextRevisionIsStored)},
		{"those who define at once agree on one record", of(racersAgreeOnOneRecord)},
	}
}

func migratedStorePasses(ctx context.Context, t *testing.T, store ports.Store) {
	must(t, "CheckShape", store.CheckShape(ctx))
	warnings, err := store.Warnings(ctx)
	must(t, "Warnings", err)
	equal(t, "Warnings", nil, warnings)
}

func lastPositionWins(ctx context.Context, t *testing.T, store ports.Store) {
	first := event.Partition{Topic: "developers", TopicID: numberedID(1)}
	// Each differs from first in one field.
	topic, id, index := first, first, first
	topic.Topic = awkwardText
	id.TopicID = numberedID(2)
	index.Index = 1

	must(t, "SavePositions of nothing", store.SavePositions(ctx, testGroup, nil))
	wantPositions(ctx, t, store, testGroup, nil)
	must(t, "SavePositions", store.SavePositions(ctx, testGroup, event.Positions{first: 10, topic: 20, id: 30, index: 40}))
	must(t, "SavePositions", store.SavePositions(ctx, testGroup, event.Positions{first: 1 << 40, id: 3, index: 0}))
	must(t, "SavePositions", store.SavePositions(ctx, awkwardText, event.Positions{first: 7}))
	wantPositions(ctx, t, store, testGroup, event.Positions{first: 1 << 40, topic: 20, id: 3})
	wantPositions(ctx, t, store, awkwardText, event.Positions{first: 7})
}
