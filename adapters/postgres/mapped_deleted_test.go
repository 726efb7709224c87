package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

const secondID = "02000000-0000-0000-0000-000000000000"

// deletion is a way to mark a project as deleted in the column "Gone".
type deletion struct{ column, deleted, isLive string }

func onEachDeletion(t *testing.T, test func(t *testing.T, h testHost, spec postgres.ProjectSpec, d deletion)) {
	t.Helper()
	for _, d := range []deletion{
		{"boolean NOT NULL DEFAULT false", "true", `"Gone" = false`},
		{"boolean", "true", `"Gone" IS NOT TRUE`},
		{"timestamptz", "now()", `"Gone" IS NULL`},
	} {
		t.Run(d.column, func(t *testing.T) {
			h := withEstate(t)
			h.exec(t, `ALTER TABLE "Estates" ADD "Gone" `+d.column+`;
				CREATE OR REPLACE VIEW snapshots AS SELECT "Id" AS id, jsonb_build_object('City', "CityName") AS payload FROM "Estates" WHERE `+d.isLive)
			spec := estates()
			spec.Columns.Deleted = "Gone"
			test(t, h, spec, d)
		})
	}
}

func TestADeletedProjectIsLeftAloneUntilItComesBack(t *testing.T) {
	onEachDeletion(t, func(t *testing.T, h testHost, spec postgres.ProjectSpec, d deletion) {
		h.exec(t, `INSERT INTO "Estates" ("Id", "Revision", "CityId", "CityName", "Gone") VALUES ('`+secondID+`', 1, 7, 'Old', `+d.deleted+`)`)
		stream := kazanStream(t, h.mapped(t, spec))
		rebuild := func() {
			_, err := stream.Rebuild(t.Context(), nil)
			must(t, err)
		}
		wantComplete := func(want bool) {
			t.Helper()
			report, err := stream.Verify(t.Context(), nil)
			if err != nil || report.Complete() != want {
				t.Errorf("got %+v, %v; want Complete() = %t", report, err, want)
			}
		}

		rebuild()
		wantComplete(true)
		h.eventually(t, `SELECT FROM "Estates" WHERE "Id" = '`+secondID+`' AND "Revision" = 1 AND "CityName" = 'Old'`)
		h.eventually(t, `SELECT FROM chessboard.pinsync_outbox HAVING array_agg(aggregate_id) = '{`+firstID+`}'`)
		if _, err := mappedTable(t, h.db, spec).Payload(t.Context(), uuid.MustParse(secondID)); !errors.Is(err, project.ErrNotFound) {
			t.Errorf("Payload gave %v, want ErrNotFound", err)
		}

		h.exec(t, `UPDATE "Estates" SET "Gone" = DEFAULT`)
		wantComplete(false)
		rebuild()
		wantComplete(true)
		h.eventually(t, `SELECT FROM "Estates" WHERE "Id" = '`+secondID+`' AND "Revision" = 2 AND "CityName" = 'Kazan'`)
		h.eventually(t, `SELECT FROM chessboard.pinsync_outbox WHERE aggregate_id = '`+secondID+`'`)
	})
}

func TestAProjectDeletedAfterItWasFoundIsNotPublished(t *testing.T) {
	onEachDeletion(t, func(t *testing.T, h testHost, spec postgres.ProjectSpec, d deletion) {
		publishing("Id", "CityName")(&spec)
		must(t, h.mapped(t, spec).Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) error {
			return tx.Projects().Find(ctx, project.Filter{All: true}, func(page []project.Placement) error {
				h.exec(t, `UPDATE "Estates" SET "Gone" = `+d.deleted) // and not its version
				page[0].CityName = "New"
				events, err := tx.Projects().Refresh(ctx, []project.Refresh{{Placement: page[0]}})
				if len(events) > 0 {
					t.Errorf("it gave %v", events)
				}
				return err
			})
		}))
		h.eventually(t, `SELECT FROM "Estates" WHERE "Revision" = 1 AND "CityName" IS NULL AND NOT (`+d.isLive+`)`)
	})
}

func TestARenameUsesIndexesThatLeaveOutDeletedProjects(t *testing.T) {
	onEachDeletion(t, func(t *testing.T, h testHost, spec postgres.ProjectSpec, d deletion) {
		h.exec(t, `DROP INDEX by_city, by_region;
			INSERT INTO "Estates" ("Id", "Revision", "RegionId", "CityId") SELECT md5(i::text)::uuid, 1, i, 100 + i FROM generate_series(1, 3000) AS i;
			CREATE INDEX ON "Estates" ("CityId") WHERE `+d.isLive+`; CREATE INDEX ON "Estates" ("RegionId") WHERE `+d.isLive+`; ANALYZE "Estates"`)
		store := h.mapped(t, spec)
		if warnings, err := store.Warnings(t.Context()); len(warnings) > 0 || err != nil {
			t.Errorf("got %v, %v", warnings, err)
		}
		// The counters may hold earlier reads of the connection's, so the trigger is given a new one.
		h.exec(t, `CREATE FUNCTION few_reads() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
				IF (SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'Estates') > 20 THEN RAISE 'the table was scanned'; END IF;
				RETURN NULL; END $$;
			CREATE TRIGGER few_reads AFTER UPDATE ON "Estates" EXECUTE FUNCTION few_reads()`)
		h.pool.Reset()
		if events, err := renameCity(t.Context(), store, "New"); len(events) != 1 || err != nil {
			t.Errorf("got %v, %v", events, err)
		}
	})
}

func TestAViewThatHidesDeletedProjectsAsksForTheirColumn(t *testing.T) {
	h := withEstate(t)
	h.exec(t, `CREATE OR REPLACE VIEW snapshots AS SELECT "Id" AS id, '{}'::jsonb AS payload FROM "Estates" WHERE p = 'live'`)
	if _, err := renameCity(t.Context(), h.mapped(t, estates()), "New"); !strings.Contains(fmt.Sprint(err), "columns.deleted") {
		t.Errorf("got %v, want the cure", err)
	}
}

func TestACheckTakesUpADeletedColumnsNewType(t *testing.T) {
	h := withEstate(t)
	h.exec(t, `ALTER TABLE "Estates" ADD "Gone" boolean`)
	spec := estates()
	spec.Columns.Deleted = "Gone"
	store := h.mapped(t, spec)
	must(t, store.CheckShape(t.Context()))
	h.exec(t, `ALTER TABLE "Estates" ALTER "Gone" TYPE timestamp USING NULL`)
	must(t, store.CheckShape(t.Context()))
	if events, err := renameCity(t.Context(), store, "New"); len(events) != 1 || err != nil {
		t.Errorf("got %v, %v", events, err)
	}
}
