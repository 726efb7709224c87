package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/porttest"
)

const createEstates = `
	CREATE TABLE "Estates" (
		"Id" uuid PRIMARY KEY, "Revision" integer, "RegionId" smallint, "RegionName" varchar(200), "CityId" integer, "CityName" varchar(200),
		"EditedAt" timestamp(3), "EditedBy" varchar(20), p text);
	CREATE INDEX by_region ON "Estates" ("RegionId");
	CREATE INDEX by_city ON "Estates" ("CityId") WHERE "CityId" IS NOT NULL;
	CREATE VIEW snapshots AS SELECT "Id" AS id, jsonb_build_object('City', "CityName") AS payload FROM "Estates";`

const firstID = "01000000-0000-0000-0000-000000000000"

func estates() postgres.ProjectSpec {
	return postgres.ProjectSpec{Schema: "public", Table: "Estates", Snapshots: "snapshots", Columns: postgres.ProjectColumns{
		ID: "Id", Version: "Revision", RegionID: "RegionId", RegionName: "RegionName",
		CityID: "CityId", CityName: "CityName", UpdatedAt: "EditedAt", UpdatedBy: "EditedBy",
	}}
}

func (h testHost) mapped(t *testing.T, spec postgres.ProjectSpec) *postgres.Store {
	t.Helper()
	projects, err := postgres.NewMappedProjects(h.db, spec, postgres.Config{})
	must(t, err)
	store := postgres.NewStore(h.db, projects.In, postgres.Config{})
	if h.kind == "pgx" {
		store = postgres.NewPgxStore(h.db, func(pgx.Tx) ports.ProjectStore { return projects.In(bun.Tx{}) }, postgres.Config{})
	}
	must(t, store.Migrate(t.Context()))
	return store
}

// withEstate has one project, in city 7 and in no region.
func withEstate(t *testing.T) testHost {
	t.Helper()
	h := newHost(t, "bun")
	h.exec(t, createEstates+`INSERT INTO "Estates" ("Id", "Revision", "CityId") VALUES ('`+firstID+`', 1, 7)`)
	return h
}

// renameCity refreshes the projects of city 7.
func renameCity(ctx context.Context, store ports.ReplicaStore, name string) (events []event.Outgoing, err error) {
	err = store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
		filter := project.Filter{RegionIDs: []int64{1 << 40}, CityIDs: []int64{7, 1 << 40}}
		return tx.Projects().Find(ctx, filter, func(page []project.Placement) (err error) {
			page[0].CityName = name
			if events, err = tx.Projects().Refresh(ctx, []project.Refresh{{Placement: page[0]}}); err != nil {
				return err
			}
			return tx.Enqueue(ctx, events...)
		})
	})
	return events, err
}

func TestAMappedTableOnEachKind(t *testing.T) {
	onEachKind(t, func(t *testing.T, kind string) {
		h, spec, table := newHost(t, kind), estates(), `"Estates"`
		h.exec(t, createEstates)
		switch kind {
		case "sql":
			spec.Snapshots, spec.Columns.UpdatedAt, spec.Columns.UpdatedBy = "", "", ""
			spec.Publish = []string{"Id", "CityName", "p"}
		case "pgx":
			const odd = ` "a"; ? {schema} $1 %s \ '`
			c := &spec.Columns
			for _, name := range []*string{&c.ID, &c.Version, &c.RegionID, &c.RegionName, &c.CityID, &c.CityName, &c.UpdatedAt, &c.UpdatedBy} {
				h.exec(t, fmt.Sprintf(`ALTER TABLE "Estates" RENAME %q TO %s`, *name, pgx.Identifier{*name + odd}.Sanitize()))
				*name += odd
			}
			spec.Schema, spec.Table, spec.Snapshots, table = odd, odd, "v"+odd, pgx.Identifier{odd, odd}.Sanitize()
			h.exec(t, fmt.Sprintf(`ALTER TABLE "Estates" RENAME TO %s; ALTER VIEW snapshots RENAME TO %s; ALTER SCHEMA public RENAME TO %[1]s`,
				pgx.Identifier{odd}.Sanitize(), pgx.Identifier{spec.Snapshots}.Sanitize()))
		}
		store := h.mapped(t, spec)
		must(t, store.CheckShape(t.Context()))
		fixture := porttest.ProjectFixture{Store: store, Put: func(p project.Placement) error {
			_, err := h.pool.Exec(t.Context(), "INSERT INTO "+table+" VALUES ($1, $2, $3, $4, $5, $6)",
				p.ID, p.Version, p.RegionID, p.RegionName, p.CityID, p.CityName)
			return err
		}}
		if kind == "sql" {
			fixture.Store = joining{store, h}
		}
		emptied := func(t *testing.T) porttest.ProjectFixture {
			t.Helper()
			h.exec(t, "DELETE FROM "+table)
			return fixture
		}
		porttest.ProjectStore(t, emptied)
		porttest.ProjectEvents(t, emptied)
	})
}

func TestAMappedTableKeepsItsNullsAndMayHaveOnePlace(t *testing.T) {
	h, cityOnly, regionOnly := withEstate(t), estates(), estates()
	cityOnly.Snapshots, cityOnly.Columns.RegionID, cityOnly.Columns.RegionName = "", "", ""
	cityOnly.Publish = []string{"Revision", "RegionId", "RegionName", "CityId", "CityName"}
	regionOnly.Columns.CityID, regionOnly.Columns.CityName = "", ""
	for i, c := range []struct {
		spec postgres.ProjectSpec
		want string
	}{{estates(), `{"City": "Name 0"}`}, {cityOnly, `"Revision":3,"RegionId":null,"RegionName":null,"CityId":7,"CityName":"Name 1"`}} {
		events, err := renameCity(t.Context(), h.mapped(t, c.spec), fmt.Sprint("Name ", i))
		must(t, err)
		if len(events) != 1 || !strings.Contains(string(events[0].Payload), c.want) {
			t.Errorf("got %v, want one event with %s", events, c.want)
		}
	}
	if events, err := renameCity(t.Context(), h.mapped(t, regionOnly), "Unmapped"); len(events) > 0 || err != nil {
		t.Errorf("a table without cities gave %v, %v", events, err)
	}
	h.eventually(t, `SELECT FROM "Estates" WHERE "RegionName" IS NULL AND "CityName" = 'Name 1' AND "EditedBy" = 'system:handbook-sync'`)
}

func TestAMappedTimeIsUTCAndRisesAtItsPrecision(t *testing.T) {
	h := withEstate(t)
	h.exec(t, `DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET timezone = ''Asia/Tokyo''', current_database()); END $$;
		UPDATE "Estates" SET "EditedAt" = '-infinity'`)
	h.pool.Reset()
	store := h.mapped(t, estates())
	_, err := renameCity(t.Context(), store, "Now")
	must(t, err)
	h.eventually(t, `SELECT FROM "Estates" WHERE abs(extract(epoch FROM "EditedAt" AT TIME ZONE 'UTC' - now())) < 600`)

	h.exec(t, `UPDATE "Estates" SET "EditedAt" = '2100-01-01'`)
	events, err := renameCity(t.Context(), store, "Later")
	must(t, err)
	if want := time.Date(2100, 1, 1, 0, 0, 0, 1e6, time.UTC); !events[0].OccurredAt.Equal(want) {
		t.Errorf("the event is of %s, want %s", events[0].OccurredAt, want)
	}

	h.exec(t, `CREATE FUNCTION backdate() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW."EditedAt" = '2000-01-01'; RETURN NEW; END $$;
		CREATE TRIGGER backdate BEFORE UPDATE ON "Estates" FOR EACH ROW EXECUTE FUNCTION backdate()`)
	events, err = renameCity(t.Context(), store, "Backdated")
	must(t, err)
	if events[0].OccurredAt.Year() == 2000 {
		t.Error("a trigger set the event's time back")
	}
}

func TestWhatAMappedTableCannotStoreOrPublishIsADefect(t *testing.T) {
	h := withEstate(t)
	store := h.mapped(t, estates())
	wantDefect := func(name, want string) {
		_, err := renameCity(t.Context(), store, name)
		if defect, ok := errors.AsType[*event.Defect](err); !ok || !strings.Contains(defect.Reason, want) {
			t.Errorf("got %v, want a defect with %q", err, want)
		}
	}
	wantDefect(strings.Repeat("я", 201), "too long")
	for want, view := range map[string]string{
		"no row for project " + firstID: `'{}'::json FROM "Estates" WHERE false`,
		"more than one row":             `'{}'::text FROM "Estates", generate_series(1, 2)`,
		"a null payload":                `NULL::jsonb FROM "Estates"`,
		"null payload":                  `'null'::jsonb FROM "Estates"`,
		"not JSON":                      `"CityName" FROM "Estates"`,
	} {
		h.exec(t, `DROP VIEW snapshots; CREATE VIEW snapshots (id, payload) AS SELECT "Id", `+view)
		wantDefect("New", want)
	}
	h.eventually(t, `SELECT FROM "Estates" WHERE "Revision" = 1`)
}

func TestAMappedTablesTriggersAndViewRunUnderTheHostsSettings(t *testing.T) {
	h := withEstate(t)
	h.mapped(t, estates())
	hosts := " EXECUTE FUNCTION expecting(" + hostSettings + ");"
	h.exec(t, createExpect+`
		CREATE TRIGGER ours AFTER INSERT ON chessboard.pinsync_outbox EXECUTE FUNCTION expecting(`+ourSettings+`);
		CREATE TRIGGER first BEFORE UPDATE ON "Estates"`+hosts+`
		CREATE TRIGGER each AFTER UPDATE ON "Estates" FOR EACH ROW`+hosts+`
		CREATE CONSTRAINT TRIGGER last AFTER UPDATE ON "Estates" INITIALLY DEFERRED FOR EACH ROW`+hosts+`
		CREATE VIEW checking AS SELECT "Id" AS id, to_json(expect(`+hostSettings+`)::text) AS payload FROM "Estates"`)
	spec := estates()
	spec.Snapshots = "checking"
	for _, h.kind = range []string{"bun", "pgx"} {
		store := h.mapped(t, spec)
		for _, store := range []ports.ReplicaStore{store, joining{store, h}} {
			if _, joined := store.(joining); joined {
				h.exec(t, "ALTER TABLE chessboard.pinsync_outbox DISABLE TRIGGER ours")
			}
			if events, err := renameCity(t.Context(), store, "New"); len(events) != 1 || err != nil {
				t.Errorf("%T on %s: got %v, %v", store, h.kind, events, err)
			}
			h.exec(t, "ALTER TABLE chessboard.pinsync_outbox ENABLE TRIGGER ours")
		}
	}
}

func TestOnlyTheListedColumnsArePublished(t *testing.T) {
	h, spec := withEstate(t), estates()
	const odd = `published "a" {schema} %s $1`
	h.exec(t, `ALTER TABLE "Estates" ADD "Phone" text DEFAULT '555', ADD published jsonb DEFAULT '{"a": [1]}', ADD `+pgx.Identifier{odd}.Sanitize()+" int")
	spec.Snapshots = ""
	spec.Publish = []string{"CityName", "Id", "Revision", "published", odd, "p"}
	want := `{"CityName":"Казань","Id":"` + firstID + `","Revision":2,"published":{"a": [1]},"published \"a\" {schema} %s $1":null,"p":null`
	for i := range 120 { // more than a function takes
		h.exec(t, fmt.Sprintf(`ALTER TABLE "Estates" ADD c%d int DEFAULT %[1]d`, i))
		spec.Publish = append(spec.Publish, fmt.Sprint("c", i))
		want += fmt.Sprintf(`,"c%d":%[1]d`, i)
	}
	want += "}"

	store := h.mapped(t, spec)
	must(t, store.CheckShape(t.Context()))
	events, err := renameCity(t.Context(), store, "Казань")
	must(t, err)
	if got := string(events[0].Payload); got != want {
		t.Errorf("the payload is\n%s, want\n%s", got, want)
	}
	projects, err := postgres.NewMappedProjects(h.db, spec, postgres.Config{})
	must(t, err)
	found, err := projects.Get(t.Context(), events[0].AggregateID)
	must(t, err)
	if got := string(found[0].Snapshot); got != want {
		t.Errorf("Get shows\n%s, want\n%s", got, want)
	}
}

const robotID = "00000000-0000-0000-0000-00000000b001"

func TestTheActorIsWrittenAsTextOrAsAUUID(t *testing.T) {
	for _, test := range []struct{ column, actor, want string }{
		{"uuid", "{" + strings.ToUpper(robotID) + "}", robotID},
		{"robot", robotID, robotID},
		{"varchar(5)", "робот", "робот"},
		{"text", `O'Neil \ $1 {schema} %s`, `O'Neil \ $1 {schema} %s`},
	} {
		h := withEstate(t)
		h.exec(t, `CREATE DOMAIN robot AS uuid; ALTER TABLE "Estates" ALTER "EditedBy" TYPE `+test.column+" USING NULL")
		spec := estates()
		spec.Actor = test.actor
		store := h.mapped(t, spec)
		must(t, store.CheckShape(t.Context()))
		_, err := renameCity(t.Context(), store, "New")
		must(t, err)
		var got string
		must(t, h.pool.QueryRow(t.Context(), `SELECT "EditedBy"::text FROM "Estates"`).Scan(&got))
		if got != test.want {
			t.Errorf("a column of %s has %q, want %q", test.column, got, test.want)
		}
	}
}
