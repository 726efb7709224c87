package porttest

import (
	"context"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// bareRecords returns a record of each kind with no optional field.
func bareRecords(id, version int64) []handbook.Record {
	var records []handbook.Record
	for _, kind := range handbook.Kinds() {
		records = append(records, handbook.Record{Kind: kind, ID: id, Version: version, Name: "Bare " + kind.String()})
	}
	return records
}

// fullRecords returns a record of each kind with every field set.
func fullRecords(id, version int64, text string) []handbook.Record {
	records := bareRecords(id, version)
	for i := range records {
		records[i].Name, records[i].Archived = "Full "+text, true
	}
	country, region, city, currency := &records[0], &records[1], &records[2], &records[3]
	country.ShortName, country.DefaultCurrencyID, country.DefaultLanguageID = &text, new(int64(math.MaxInt64)), new(int64(0))
	region.CountryID = new(int64(11))
	city.CountryID, city.RegionID = new(int64(-12)), new(int64(13))
	currency.Code, currency.Symbol = &text, new(text+text)
	return records
}

func inKeyOrder(records ...[]handbook.Record) []handbook.Record {
	return slices.SortedFunc(slices.Values(slices.Concat(records...)), func(a, b handbook.Record) int {
		return a.Key().Compare(b.Key())
	})
}

func fieldsAreKept(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	want := inKeyOrder(
		bareRecords(1, 0), fullRecords(2, 1, ""), fullRecords(3, 2, "NULL"), fullRecords(math.MaxInt64, 1<<53+1, awkwardText),
	)
	insert(ctx, t, store, want...)
	wantStored(ctx, t, store, want...)
	view(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		equal(t, "Read", want, read(ctx, t, tx, keysOf(want...)))
	})
}

func updateOverwrites(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	bystanders := fullRecords(2, 1, "bystander")
	insert(ctx, t, store, inKeyOrder(bareRecords(1, 1), bystanders)...)
	// The last keeps its version, as a repair does.
	for _, next := range [][]handbook.Record{fullRecords(1, 2, awkwardText), bareRecords(1, 9), fullRecords(1, 9, "")} {
		must(t, "Update", overwrite(ctx, store, next...))
		wantStored(ctx, t, store, inKeyOrder(next, bystanders)...)
	}
}

func regionVersionIsExact(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	region := handbook.Record{Kind: handbook.Region, ID: 1, Name: "Kuban", Version: handbook.VersionAt(time.Time{})}
	insert(ctx, t, store, region)
	wantStored(ctx, t, store, region)
	for _, at := range []time.Time{
		time.Time{}.Add(100 * time.Nanosecond),
		time.Date(1969, 12, 31, 23, 59, 59, 999_999_900, time.UTC),
		time.Date(2025, 3, 1, 10, 0, 0, 721_331_700, time.UTC),
		time.Date(2025, 3, 1, 10, 0, 0, 721_331_900, time.UTC),
		time.Date(9999, 12, 31, 23, 59, 59, 999_999_900, time.UTC),
	} {
		region.Version = handbook.VersionAt(at)
		must(t, "Update", overwrite(ctx, store, region))
		wantStored(ctx, t, store, region)

		older := region
		older.Version--
		wantError(t, "Update to 100 ns earlier", overwrite(ctx, store, older), ports.ErrConflict)
	}
}

func readsAreOrdered(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	insert(ctx, t, store, fullRecords(10, 1, "ten")...)
	insert(ctx, t, store, inKeyOrder(bareRecords(2, 3), bareRecords(5, 1))...)
	want := inKeyOrder(bareRecords(2, 3), fullRecords(10, 1, "ten"))
	keys := keysOf(slices.Concat(want, bareRecords(404, 1), want)...)
	slices.Reverse(keys)

	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		equal(t, "Read", want, read(ctx, t, tx, keys))
		shared, err := tx.ReadReferences(ctx, keysOf(inKeyOrder(want, bareRecords(404, 1))...))
		must(t, "ReadReferences", err)
		equal(t, "ReadReferences", want, shared)
		heads, err := lock(ctx, tx, keys)
		must(t, "Lock", err)
		equal(t, "Lock", headsOf(want...), heads)
	})
	countries, err := store.Records(ctx, handbook.Country, 10, 404, 2, 10)
	must(t, "Records", err)
	equal(t, "Records", want[:2], countries)
}

func emptyArgumentsAreHarmless(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	insert(ctx, t, store, city(1, 1, "Sochi"))
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		must(t, "Insert", insertIn(ctx, tx, nil))
		must(t, "Update", updateIn(ctx, tx, nil))
		must(t, "Mark", tx.Mark(ctx, nil))
		refusals, err := tx.Screen(ctx, nil)
		must(t, "Screen", err)
		equal(t, "Screen", nil, refusals)
		must(t, "SetPositions", tx.SetPositions(ctx, testGroup, nil))
		must(t, "Enqueue", tx.Enqueue(ctx))

		equal(t, "Read", nil, read(ctx, t, tx, nil))
		equal(t, "Marked", nil, marked(ctx, t, tx))
		shared, err := tx.ReadReferences(ctx, nil)
		must(t, "ReadReferences", err)
		equal(t, "ReadReferences", nil, shared)
		heads, err := lock(ctx, tx, nil)
		must(t, "Lock", err)
		equal(t, "Lock", nil, heads)
		positions, err := tx.LockPositions(ctx, testGroup, nil)
		must(t, "LockPositions", err)
		equal(t, "LockPositions", nil, positions)
	})
	records, err := store.Records(ctx, handbook.City)
	must(t, "Records", err)
	equal(t, "Records of no ids", nil, records)
}

func scanGivesEveryRecord(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	cities := make([]handbook.Record, 12_001)
	for i := range cities {
		cities[i] = city(int64(3*i+1), 1, "City")
	}
	// The later half goes in first, so that the order of arrival is not id order.
	insert(ctx, t, store, cities[len(cities)/2:]...)
	insert(ctx, t, store, cities[:len(cities)/2]...)
	wantStored(ctx, t, store, cities...)

	pages := 0
	err := store.Scan(ctx, handbook.City, func([]handbook.Record) error {
		pages++
		return errAbort
	})
	wantError(t, "Scan", err, errAbort)
	equal(t, "pages given, when the first one fails", 1, pages)
}

func insertConflicts(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	stored := bareRecords(2, 1)
	insert(ctx, t, store, stored...)
	for i, again := range bareRecords(2, 5) {
		err := store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
			return insertIn(ctx, tx, []handbook.Record{bareRecords(1, 1)[i], again})
		})
		wantError(t, "Insert of "+again.Key().String()+" again", err, ports.ErrConflict)
	}
	wantStored(ctx, t, store, stored...)
}

func updateConflicts(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	stored := inKeyOrder(bareRecords(1, 5), bareRecords(2, 5))
	insert(ctx, t, store, stored...)
	for i, sound := range bareRecords(1, 6) {
		older, missing := bareRecords(2, 4)[i], bareRecords(3, 9)[i]
		wantError(t, "Update of "+older.Key().String()+" to a lower version", overwrite(ctx, store, sound, older), ports.ErrConflict)
		wantError(t, "Update of the missing "+missing.Key().String(), overwrite(ctx, store, sound, missing), ports.ErrConflict)
	}
	wantStored(ctx, t, store, stored...)
}

func unguardedWriteLowersVersion(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	force := func(records []handbook.Record) error {
		return store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
			if _, err := lock(ctx, tx, keysOf(records...)); err != nil {
				return err
			}
			return tx.Write(ctx, nil, records, handbook.Unguarded)
		})
	}
	bystanders := fullRecords(2, 9, "bystander")
	insert(ctx, t, store, inKeyOrder(fullRecords(1, 1<<53, "poisoned"), bystanders)...)
	must(t, "Write", force(bareRecords(1, 3)))
	wantError(t, "Write of what is missing", force(inKeyOrder(bareRecords(1, 2), bareRecords(3, 1))), ports.ErrConflict)
	wantStored(ctx, t, store, inKeyOrder(bareRecords(1, 3), bystanders)...)
}

func namesOfTheUsualSave(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	insert(ctx, t, store, inKeyOrder(bareRecords(1, 1), fullRecords(2, 1, "archived"))...)
	for refs, want := range map[handbook.References]handbook.Names{
		{CountryID: 1, RegionID: 1, CityID: 1}:                {Country: "Bare country", Region: "Bare region", City: "Bare city"},
		{CountryID: 1, RegionID: 1, CityID: 1, CurrencyID: 1}: {Country: "Bare country", Region: "Bare region", City: "Bare city", Currency: "Bare currency"},
		{CountryID: 1, RegionID: 1, CityID: 1, CurrencyID: 2}: {},
		{CountryID: 1, RegionID: 1, CityID: 404}:              {},
	} {
		commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
			names, usual, err := tx.ReadNames(ctx, refs)
			must(t, "ReadNames", err)
			equal(t, "the names", want, names)
			equal(t, "whether the save is usual", want != handbook.Names{}, usual)
		})
	}
}

func writesAreDated(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	syncedAt := func() (at time.Time) {
		view(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
			var err error
			at, err = tx.SyncedAt(ctx, handbook.Key{Kind: handbook.City, ID: 1})
			must(t, "SyncedAt", err)
		})
		return at
	}
	equal(t, "SyncedAt of no record", time.Time{}, syncedAt())
	insert(ctx, t, store, city(1, 1, "First"))
	inserted := syncedAt()
	must(t, "Write", store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
		return updateIn(ctx, tx, []handbook.Record{city(1, 2, "Second")})
	}))
	if updated := syncedAt(); inserted.IsZero() || !updated.After(inserted) {
		t.Errorf("SyncedAt is %s after the insert, and %s after the update", inserted, updated)
	}
}
