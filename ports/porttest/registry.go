package porttest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/ports"
)

func definitions(ctx context.Context, t *testing.T, registry ports.Registry) definition.Records {
	t.Helper()
	records, err := registry.Definitions(ctx)
	must(t, "Definitions", err)
	return records
}

func descriptionHasAPlace(ctx context.Context, t *testing.T, store ports.Store) {
	first, err := store.Describe(ctx)
	must(t, "Describe", err)
	if first.Place == "" {
		t.Error("Describe gave no place")
	}
	second, err := store.Describe(ctx)
	must(t, "Describe", err)
	equal(t, "a second description", first, second)
}

func recordsAreKept(ctx context.Context, t *testing.T, store ports.Store) {
	equal(t, "the records of a new store", nil, definitions(ctx, t, store))
	full := definition.Record{
		Section: awkwardText, Revision: 1, Definition: definition.Definition{awkwardText: awkwardText, definition.GroupKey: testGroup},
		ColumnsChecked: true, Copy: numberedID(1), Group: awkwardText, Claim: definition.Held,
	}
	bare := definition.Record{Section: definition.Outbox, Revision: 1}
	must(t, "Define", store.Define(ctx, full))
	must(t, "Define", store.Define(ctx, bare))
	records := definitions(ctx, t, store)
	equal(t, "the number of records", 2, len(records))
	equal(t, "the full record", full, records.Of(full.Section))
	if got := records.Of(bare.Section); got.Revision != 1 || got.Definition != nil {
		t.Errorf("a record with no definition reads back as %+v", got)
	}
}

func onlyTheNextRevisionIsStored(ctx context.Context, t *testing.T, store ports.Store) {
	define := func(revision int64, group, want string) {
		t.Helper()
		must(t, "Define", store.Define(ctx, definition.Record{Section: definition.Handbook, Revision: revision, Group: group}))
		records := definitions(ctx, t, store)
		equal(t, "the number of records", 1, len(records))
		equal(t, fmt.Sprintf("the group after %q as revision %d", group, revision), want, records[0].Group)
	}
	define(1, "first", "first")
	define(1, "late", "first")
	define(2, "second", "second")
	define(2, "late", "second")
	define(1, "later", "second")
	define(3, "first", "first")
}

func racersAgreeOnOneRecord(ctx context.Context, t *testing.T, store ports.Store) {
	const racers = 4
	for revision := int64(1); revision <= 3; revision++ {
		seen := make([]string, racers)
		errs := make([]error, racers)
		var wg sync.WaitGroup
		for i := range racers {
			wg.Go(func() {
				own := definition.Record{Section: definition.Handbook, Revision: revision, Group: fmt.Sprint(revision, "-", i)}
				defineErr := store.Define(ctx, own)
				records, err := store.Definitions(ctx)
				errs[i] = errors.Join(defineErr, err)
				seen[i] = records.Of(definition.Handbook).Group
			})
		}
		wg.Wait()
		must(t, "Define and Definitions", errors.Join(errs...))
		stored := definitions(ctx, t, store).Of(definition.Handbook)
		equal(t, "the revision", revision, stored.Revision)
		equal(t, "the winners that the racers saw", []string{stored.Group}, slices.Compact(seen))
	}
}
