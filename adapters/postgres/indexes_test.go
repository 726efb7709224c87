package postgres_test

import (
	"context"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func TestTheAdviceForAPartitionedTableRunsAndBuildsNoIndexTwice(t *testing.T) {
	h := withEstate(t)
	h.exec(t, `CREATE TABLE parted (LIKE "Estates", PRIMARY KEY ("Id")) PARTITION BY HASH ("Id");
		CREATE SCHEMA "Old";
		CREATE TABLE "Old".first PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
		CREATE TABLE rest PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1) PARTITION BY HASH ("Id");
		CREATE TABLE second PARTITION OF rest FOR VALUES WITH (MODULUS 1, REMAINDER 0);
		CREATE INDEX ON second ("CityId")`)
	spec := estates()
	spec.Table = "parted"
	store := h.mapped(t, spec)
	must(t, store.CheckShape(t.Context()))
	warnings, err := store.Warnings(t.Context())
	if len(warnings) != 1 || err != nil {
		t.Fatalf("got %v, %v", warnings, err)
	}

	_, advice, _ := strings.Cut(warnings[0].Text, ": ")
	for statement := range strings.SplitSeq(advice, "; ") {
		h.exec(t, statement)
	}
	if warnings, err := store.Warnings(t.Context()); len(warnings) > 0 || err != nil || strings.Count(advice, "CONCURRENTLY") != 3 {
		t.Errorf("after %s: %v, %v", advice, warnings, err)
	}
	h.eventually(t, "SELECT FROM pg_indexes WHERE tablename IN ('first', 'second') HAVING count(*) = 6")
}

// lastStatement is a tracer that keeps one.
type lastStatement struct{ text string }

func (l *lastStatement) Statement(ctx context.Context, text string) (context.Context, func(error)) {
	l.text = text
	return ctx, func(error) {}
}

func TestAFormsPlacesAreReadByAnIndex(t *testing.T) {
	h := newHost(t, "bun")
	var last lastStatement
	store := migrated(t, h.db, postgres.Config{Tracer: &last})
	h.exec(t, `INSERT INTO chessboard.handbook_cities (id, name, region_id, replica_version) SELECT i, i, i / 10, 1 FROM generate_series(1, 3000) AS i;
		INSERT INTO chessboard.handbook_regions (id, name, country_id, last_event_at) SELECT i, i, i / 10, now() FROM generate_series(1, 3000) AS i;
		ANALYZE chessboard.handbook_cities, chessboard.handbook_regions`)
	for index, read := range map[string]func(context.Context, int64, handbook.Search) (handbook.Page, error){
		"pinsync_regions_by_country": store.Regions, "pinsync_cities_by_region": store.Cities,
	} {
		page, err := read(t.Context(), 16, handbook.Search{Prefix: "16"})
		must(t, err)
		var plan string
		must(t, h.pool.QueryRow(t.Context(), "EXPLAIN (FORMAT JSON) "+last.text, 16).Scan(&plan))
		if len(page.Records) != 10 || !strings.Contains(plan, index) {
			t.Errorf("read %d records by %s, want 10 by %s", len(page.Records), plan, index)
		}
	}
}
