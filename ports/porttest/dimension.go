package porttest

import (
	"context"
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

type developerStore = ports.DimensionStore[dimension.Developer]

// DimensionStore checks a ports.DimensionStore, using developers as its rows.
func DimensionStore(t *testing.T, open func(t *testing.T) ports.DimensionStore[dimension.Developer]) {
	t.Helper()
	run(t, open, slices.Concat(storeRules[developerStore](), []rule[developerStore]{
		{"an empty table answers", emptyTableAnswers},
		{"every field is kept", developerFieldsAreKept},
		{"the latest time wins in any order of arrival", latestTimeWins},
		{"the higher version wins at one time", higherVersionWins},
		{"the last insert wins among equal stamps", lastInsertWins},
		{"a cleared field stays cleared", clearedFieldStaysCleared},
		{"inserting again is harmless", insertingAgainIsHarmless},
		{"thousands of entities are read once each", manyEntitiesAreRead},
		{"the digest covers each column but the time", digestCoversColumns},
		{"Fields has neither the key nor the stamp", fieldsShowContent},
		{"a row with the next time wins", laterTimeWins},
		{"Stamps gives only the keys that were asked for", stampsAreOfTheKeys},
	}))
}

// developer returns a row whose time rises by a nanosecond with each version.
func developer(n int, version int64, name string) dimension.Developer {
	return dimension.Developer{
		ID: numberedID(n), Name: name, Status: dimension.Published, SourceVersion: version,
		UpsertedAt: time.Date(2025, 3, 1, 10, 0, 0, 123_456_700+int(version), time.UTC),
	}
}

// insertEach gives each row an insert of its own.
func insertEach(ctx context.Context, t *testing.T, store developerStore, rows ...dimension.Developer) {
	t.Helper()
	for _, row := range rows {
		must(t, "Insert", store.Insert(ctx, []dimension.Developer{row}))
	}
}

// wantLatest checks that every way of reading shows these rows, given in key order.
func wantLatest(ctx context.Context, t *testing.T, store developerStore, want ...dimension.Developer) {
	t.Helper()
	byKey := func(a, b dimension.Developer) int { return compareIDs(a.ID, b.ID) }
	keys := []dimension.Key{numberedID(1 << 30)} // a missing one
	for _, row := range want {
		keys = append(keys, row.ID)
	}
	latest, err := store.Latest(ctx, append(keys, keys...)...)
	must(t, "Latest", err)
	slices.SortFunc(latest, byKey)
	equal(t, "Latest", want, latest)

	var scanned []dimension.Developer
	must(t, "Scan", store.Scan(ctx, dimension.Shard{}, func(page []dimension.Developer) error {
		scanned = append(scanned, page...)
		return nil
	}))
	slices.SortFunc(scanned, byKey)
	equal(t, "Scan", want, scanned)

	// The store's hash must be the domain's, so each row is held to the one number that it hashes to.
	for _, row := range want[:min(len(want), 3)] {
		shard := dimension.Shard{High: 0x9e3779b97f4a7c15, Low: 0xc2b2ae3d27d4eb4f}
		shard.First = shard.High*binary.BigEndian.Uint64(row.ID[:8]) + shard.Low*binary.BigEndian.Uint64(row.ID[8:])
		shard.Last = shard.First
		scanned = nil
		must(t, "Scan of a shard", store.Scan(ctx, shard, func(page []dimension.Developer) error {
			scanned = append(scanned, page...)
			return nil
		}))
		equal(t, "Scan of a shard", []dimension.Developer{row}, scanned)
	}

	count, err := store.Count(ctx)
	must(t, "Count", err)
	equal(t, "Count", int64(len(want)), count)

	stamps, err := store.Stamps(ctx, append(keys, keys...))
	must(t, "Stamps", err)
	equal(t, "Stamps", dimension.StampsOf(want), stamps)

	var last time.Time
	for _, row := range want {
		if row.UpsertedAt.After(last) {
			last = row.UpsertedAt
		}
	}
	at, err := store.LatestTime(ctx)
	must(t, "LatestTime", err)
	equal(t, "LatestTime", last, at)
}

func emptyTableAnswers(ctx context.Context, t *testing.T, store developerStore) {
	must(t, "Insert of no rows", store.Insert(ctx, nil))
	wantLatest(ctx, t, store)
}

func developerFieldsAreKept(ctx context.Context, t *testing.T, store developerStore) {
	bare, empty, full := developer(1, 0, "Bare"), developer(2, 1, "Empty"), developer(3, 1, awkwardText)
	bare.UpsertedAt = time.Unix(0, 0).UTC()
	empty.LegalName, empty.Status = new(""), ""
	full.LegalName, full.LogoFileID, full.Status, full.SourceVersion = new(awkwardText), new(numberedID(9)), "Suspended", 1<<53+1
	must(t, "Insert", store.Insert(ctx, []dimension.Developer{full, bare, empty}))
	wantLatest(ctx, t, store, bare, empty, full)

	rows, err := store.Latest(ctx)
	must(t, "Latest", err)
	equal(t, "Latest of no keys", nil, rows)
}

func stampsAreOfTheKeys(ctx context.Context, t *testing.T, store developerStore) {
	asked := developer(1, 1, "Asked for")
	insertEach(ctx, t, store, asked, developer(2, 2, "Another"))
	stamps, err := store.Stamps(ctx, []dimension.Key{asked.ID})
	must(t, "Stamps", err)
	equal(t, "Stamps", dimension.Stamps{asked.ID: asked.Stamp()}, stamps)
	stamps, err = store.Stamps(ctx, nil)
	must(t, "Stamps", err)
	equal(t, "stamps of no keys", 0, len(stamps))
}

func latestTimeWins(ctx context.Context, t *testing.T, store developerStore) {
	latest, earlier := developer(1, 3, "Latest"), developer(1, 2, "Earlier, with a higher version")
	earlier.SourceVersion = 9
	insertEach(ctx, t, store, developer(1, 1, "First"), latest, earlier)
	wantLatest(ctx, t, store, latest)
}

// higherVersionWins does not try the other order of arrival: there, a merge may
// keep the row that was inserted last, which is a known limit.
func higherVersionWins(ctx context.Context, t *testing.T, store developerStore) {
	lower, higher := developer(1, 1, "Lower"), developer(1, 2, "Higher")
	higher.UpsertedAt = lower.UpsertedAt
	insertEach(ctx, t, store, lower, higher)
	wantLatest(ctx, t, store, higher)
}

func lastInsertWins(ctx context.Context, t *testing.T, store developerStore) {
	for _, name := range []string{"M", "Z", "A", "N"} {
		insertEach(ctx, t, store, developer(1, 1, name))
		wantLatest(ctx, t, store, developer(1, 1, name))
	}
}

func clearedFieldStaysCleared(ctx context.Context, t *testing.T, store developerStore) {
	full, cleared := developer(1, 1, "Full"), developer(1, 2, "Cleared")
	full.LegalName, full.LogoFileID = new("Full LLC"), new(numberedID(9))
	insertEach(ctx, t, store, full, cleared)
	wantLatest(ctx, t, store, cleared)
}

func insertingAgainIsHarmless(ctx context.Context, t *testing.T, store developerStore) {
	first, second := developer(1, 1, "First"), developer(1, 2, "Second")
	insertEach(ctx, t, store, first, second, second, first)
	wantLatest(ctx, t, store, second)
}

func manyEntitiesAreRead(ctx context.Context, t *testing.T, store developerStore) {
	rows := make([]dimension.Developer, 12_001)
	for version := range int64(2) {
		for i := range rows {
			rows[i] = developer(i+1, version, "Developer")
		}
		must(t, "Insert", store.Insert(ctx, rows))
	}
	wantLatest(ctx, t, store, rows...)

	pages := 0
	err := store.Scan(ctx, dimension.Shard{}, func([]dimension.Developer) error {
		pages++
		return errAbort
	})
	wantError(t, "Scan", err, errAbort)
	equal(t, "pages given, when the first one fails", 1, pages)
}
