package clickhouse_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// wantThroughMerge checks rows while merges are stopped, and again after one.
func wantThroughMerge(t *testing.T, table *developers, db database, rows ...dimension.Developer) {
	t.Helper()
	if parts := db.sql("SELECT uniqExact(_part) FROM $db.dim_developer"); parts == "1" {
		t.Fatal("the table is merged already")
	}
	wantLatest(t, table, rows...)
	db.sql("SYSTEM START MERGES $db.dim_developer")
	db.sql("OPTIMIZE TABLE $db.dim_developer FINAL")
	wantLatest(t, table, rows...)
}

func TestClearedFieldsStayCleared(t *testing.T) {
	table, db := migrated(t)
	db.sql("SYSTEM STOP MERGES $db.dim_developer")
	full := newDevelopers(1)[0]
	cleared := full
	cleared.LegalName, cleared.LogoFileID, cleared.UpsertedAt = nil, nil, full.UpsertedAt.Add(time.Nanosecond)
	for _, row := range []dimension.Developer{full, cleared, full} {
		must(t, table.Insert(t.Context(), []dimension.Developer{row}))
	}
	wantThroughMerge(t, table, db, cleared)
}

func TestRepairWithTheSameStampWins(t *testing.T) {
	table, db := migrated(t)
	rows := newDevelopers(100)
	for range 11 { // Past block 9, where the order of part names would mislead.
		must(t, table.Insert(t.Context(), rows))
	}
	db.sql("ALTER TABLE $db.dim_developer UPDATE Name = 'damaged', LegalName = 'damaged' WHERE true SETTINGS mutations_sync = 1")
	db.sql("SYSTEM STOP MERGES $db.dim_developer")
	must(t, table.Insert(t.Context(), rows))
	wantThroughMerge(t, table, db, rows...)
}

func TestSourceVersionBreaksATieWithinOneInsert(t *testing.T) {
	table, _ := migrated(t)
	older := newDevelopers(1)[0]
	newer := older
	newer.SourceVersion++
	last := newer
	last.Name = "inserted last"
	must(t, table.Insert(t.Context(), []dimension.Developer{newer, last, older}))
	wantLatest(t, table, last)
}

func TestLatestTakesAnyNumberOfKeys(t *testing.T) {
	table, _ := migrated(t)
	rows := newDevelopers(20_000)
	must(t, table.Insert(t.Context(), rows))
	keys, want := []dimension.Key{uuid.New()}, make(map[dimension.Key]dimension.Developer)
	for _, row := range rows {
		keys, want[row.ID] = append(keys, row.ID), row
	}
	got, err := table.Latest(t.Context(), slices.Repeat(keys, 2)...)
	must(t, err)
	for _, row := range got {
		if w, ok := want[row.ID]; !ok || row.Name != w.Name || (row.LogoFileID == nil) != (w.LogoFileID == nil) {
			t.Fatalf("got %+v, want %+v once", row, w)
		}
		delete(want, row.ID)
	}
	if len(want) > 0 {
		t.Errorf("%d rows are missing", len(want))
	}
}

// fill inserts one part with the given version of n developers.
func fill(db database, n, version int) {
	db.sql(fmt.Sprintf(`INSERT INTO $db.dim_developer
		SELECT reinterpretAsUUID(sipHash128(number)), concat('Developer ', toString(number)),
			if(number %% 2, NULL, 'LLC'), 'Published', if(number %% 2, NULL, generateUUIDv4()), %[2]d, toDateTime64(%[2]d, 9)
		FROM numbers(%[1]d)`, n, version))
}

func TestScanGivesEachEntityOnceInBoundedPages(t *testing.T) {
	const entities = 50_000
	table, db := migrated(t)
	db.sql("SYSTEM STOP MERGES $db.dim_developer")
	for _, version := range []int{1, 3, 2} {
		fill(db, entities, version)
	}
	wantScanned(t, table, entities, 3, func() {})
}

func TestAPageOfLargeRowsHasFewOfThem(t *testing.T) {
	table, db := migrated(t)
	db.sql("INSERT INTO $db.dim_developer (DeveloperId, Name) SELECT generateUUIDv4(), repeat('x', 900000) FROM numbers(30)")
	var pages []int
	must(t, table.Scan(t.Context(), dimension.Shard{}, func(page []dimension.Developer) error {
		pages = append(pages, len(page))
		return nil
	}))
	if !slices.Equal(pages, []int{18, 12}) {
		t.Errorf("the pages have %v rows, want 18 and 12", pages)
	}
}

func TestScanDoesNotEndEarlyInSilence(t *testing.T) {
	table, db := migrated(t)
	fill(db, 40_000, 1)
	err := table.Scan(t.Context(), dimension.Shard{}, func([]dimension.Developer) error {
		db.sql("DROP TABLE $db.dim_developer")
		return nil
	})
	if !errors.Is(err, ports.ErrNotMigrated) {
		t.Errorf("got %v, want ErrNotMigrated", err)
	}
}

func TestAChangedColumnIsAnErrorAndCostsNoConnection(t *testing.T) {
	table, db := migrated(t)
	rows := newDevelopers(1)
	must(t, table.Insert(t.Context(), rows))
	// The client would round the first type silently, and panics on the second.
	for _, changed := range []string{"Float64", "Decimal(18, 2)"} {
		db.sql("ALTER TABLE $db.dim_developer MODIFY COLUMN SourceVersion " + changed)
		for range 10 { // More than the pool holds.
			_, err := table.Latest(t.Context(), rows[0].ID)
			wantPlain(t, err, changed)
		}
	}
	db.sql("ALTER TABLE $db.dim_developer MODIFY COLUMN SourceVersion Int64")
	must(t, table.CheckShape(t.Context()))
}
