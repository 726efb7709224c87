package postgres_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// saveEstate is a writer that has only SQL.
func saveEstate(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, fmt.Sprintf(`
		INSERT INTO "Estates" SELECT md5(random()::text)::uuid, 1, 16, region_name, %d, city_name
		FROM chessboard.pinsync_lock_names(16, %[1]d)`, kazan().ID))
	return err
}

func TestAWriterThatLocksTheNamesBeforeARenameIsRefreshed(t *testing.T) {
	h := newHost(t, "bun")
	h.exec(t, createEstates)
	store := h.mapped(t, estates())
	must(t, insert(t, store, places()...))
	must(t, pgx.BeginFunc(t.Context(), h.pool, func(tx pgx.Tx) error {
		must(t, saveEstate(t.Context(), tx))
		h.startRename(t, store)
		return nil
	}))
	h.eventually(t, `SELECT FROM "Estates" WHERE ("RegionName", "CityName", "Revision") = ('Tatarstan', 'Qazan', 2)`)
}

func TestAWriterThatLocksTheNamesDuringARenameGetsTheNewOne(t *testing.T) {
	h := newHost(t, "bun")
	h.exec(t, createEstates)
	store := h.mapped(t, estates())
	must(t, insert(t, store, places()...))
	must(t, pgx.BeginFunc(t.Context(), h.pool, func(tx pgx.Tx) error { return saveEstate(t.Context(), tx) }))

	var writer errgroup.Group
	must(t, pgx.BeginFunc(t.Context(), h.pool, func(edit pgx.Tx) error {
		_, err := edit.Exec(t.Context(), `SELECT FROM "Estates" FOR UPDATE`) // keeps the rename from ending
		must(t, err)
		h.startRename(t, store)
		writer.Go(func() error {
			return pgx.BeginFunc(t.Context(), h.pool, func(tx pgx.Tx) error { return saveEstate(t.Context(), tx) })
		})
		h.eventually(t, "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' HAVING count(*) = 2")
		return nil
	}))
	must(t, writer.Wait())
	h.eventually(t, `SELECT FROM "Estates" WHERE "CityName" = 'Qazan' HAVING array_agg("Revision" ORDER BY "Revision") = '{1,2}'`)
}

func TestLockingTheNamesNeedsOneGrantAndNoSearchPath(t *testing.T) {
	h, role := newHost(t, "bun"), stacktest.Name(t)
	must(t, insert(t, h.sites(t), places()...))
	call := func(grant string) (names string, err error) {
		tx, err := h.pool.Begin(t.Context())
		must(t, err)
		defer func() { must(t, tx.Rollback(t.Context())) }()
		_, err = tx.Exec(t.Context(), strings.ReplaceAll("CREATE ROLE writer; GRANT USAGE ON SCHEMA chessboard TO writer; "+grant+
			"SET LOCAL ROLE writer; SET LOCAL search_path = ''; CREATE TEMP TABLE handbook_regions (id int, name text)", "writer", role))
		must(t, err)
		err = tx.QueryRow(t.Context(), "SELECT chessboard.pinsync_lock_names(region_id => 16, city_id => 404)::text").Scan(&names)
		return names, err
	}
	if _, err := call(""); !strings.Contains(fmt.Sprint(err), "permission denied for function") {
		t.Errorf("without the grant: %v", err)
	}
	if names, err := call("GRANT EXECUTE ON FUNCTION chessboard.pinsync_lock_names TO writer; "); names != "(Tatarstan,)" {
		t.Errorf("with it: %q, %v", names, err)
	}
}
