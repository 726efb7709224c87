package postgres_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func wantPending(t *testing.T, pending func(context.Context) ([]string, error), want ...string) {
	t.Helper()
	got, err := pending(t.Context())
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestPendingSaysWhatIsStillToBeMadeAndWhere(t *testing.T) {
	name := stacktest.Name(t)
	dsn := stacktest.Postgres(t).DSN(name)
	db := open(t, dsn)
	cfg := postgres.Config{Schema: "handbook"}
	projects := postgres.NewProjects(db, jsoncodec.EncodeProject, cfg)
	store := postgres.NewStore(db, projects.In, cfg)
	place := fmt.Sprintf(` in schema "handbook" of database %q`, name)
	all := []string{
		fmt.Sprintf("create database %q", name), fmt.Sprintf(`create schema "handbook" in database %q`, name), "create the replica's tables" + place,
	}
	wantPending(t, store.Pending, all...)
	wantPending(t, projects.Pending, "create the built-in project table"+place)

	must(t, postgres.CreateDatabase(t.Context(), dsn))
	wantPending(t, store.Pending, all[1:]...)
	wantPending(t, store.Pending, all[1:]...) // The first has made nothing.

	must(t, store.Migrate(t.Context()))
	wantPending(t, store.Pending)
	wantPending(t, projects.Pending, "create the built-in project table"+place)
	must(t, projects.Migrate(t.Context()))
	wantPending(t, projects.Pending)

	_, err := db.ExecContext(t.Context(), "DROP TABLE handbook.pinsync_definitions; DELETE FROM handbook.pinsync_migrations WHERE name = 'replica_6'")
	must(t, err)
	wantPending(t, store.Pending, "upgrade the replica's tables"+place+" (replica_6)")
	must(t, store.Migrate(t.Context()))
	wantPending(t, store.Pending)
}

func TestPendingRefusesWhatMigrateWould(t *testing.T) {
	h := newHost(t, "bun")
	migrated(t, h.db, postgres.Config{Schema: "changed"})
	h.exec(t, "ALTER TABLE changed.handbook_cities RENAME name TO title; CREATE SCHEMA taken; CREATE TABLE taken.handbook_cities ()")
	for schema, want := range map[string]string{"changed": "handbook_cities.name", "taken": "did not make"} {
		store := postgres.NewStore(h.db, nil, postgres.Config{Schema: schema})
		_, err := store.Pending(t.Context())
		if refusal := fmt.Sprint(store.Migrate(t.Context())); !strings.Contains(refusal, want) || fmt.Sprint(err) != refusal {
			t.Errorf("Pending gave %v and Migrate %s; want %q of both", err, refusal, want)
		}
	}
}

func TestPendingNamesTheRightThatMigrateLacks(t *testing.T) {
	dsn := stacktest.PostgresDSN(t)
	role := stacktest.Name(t)
	_, err := open(t, dsn).ExecContext(t.Context(), fmt.Sprintf("CREATE ROLE %q; CREATE SCHEMA theirs", role))
	must(t, err)
	db := open(t, dsn+"&role="+role)
	for schema, want := range map[string]string{"theirs": `lacks CREATE on schema "theirs"`, "absent": "lacks CREATE on database"} {
		store := postgres.NewStore(db, nil, postgres.Config{Schema: schema})
		if _, err := store.Pending(t.Context()); !strings.Contains(fmt.Sprint(err), want) || store.Migrate(t.Context()) == nil {
			t.Errorf("got %v, want %q and a Migrate that fails", err, want)
		}
	}
}
