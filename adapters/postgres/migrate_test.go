package postgres_test

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestHostsThatMigrateAtOnceMakeOneDatabaseAndOneOfEachStep(t *testing.T) {
	dsn := stacktest.Postgres(t).DSN(stacktest.Name(t))
	db := open(t, dsn)
	var hosts errgroup.Group
	for range 4 {
		hosts.Go(func() error {
			if err := postgres.CreateDatabase(t.Context(), dsn); err != nil {
				return err
			}
			return postgres.NewStore(db, nil, postgres.Config{}).Migrate(t.Context())
		})
	}
	must(t, hosts.Wait())

	var steps string
	must(t, db.NewRaw("SELECT string_agg(name, ' ' ORDER BY name) FROM chessboard.pinsync_migrations").Scan(t.Context(), &steps))
	if want := "outbox_1 replica_1 replica_2 replica_3 replica_4 replica_5 replica_6 replica_7 replica_8"; steps != want {
		t.Errorf("the ledger has %q, want %q", steps, want)
	}
}

func TestAForeignTableIsRefusedAndNothingIsLeftBehind(t *testing.T) {
	db := open(t, stacktest.PostgresDSN(t))
	_, err := db.ExecContext(t.Context(), "CREATE SCHEMA chessboard; CREATE TABLE chessboard.handbook_cities (theirs int)")
	must(t, err)

	err = postgres.NewStore(db, nil, postgres.Config{}).Migrate(t.Context())
	if err == nil || !strings.Contains(err.Error(), "did not make") || !strings.Contains(err.Error(), "handbook_cities") {
		t.Errorf("got %v, want a refusal that names the table", err)
	}
	var tables int
	must(t, db.NewRaw("SELECT count(*) FROM pg_tables WHERE schemaname = 'chessboard'").Scan(t.Context(), &tables))
	if tables != 1 {
		t.Errorf("the schema has %d tables, want only theirs", tables)
	}
}

func TestASchemaNameIsOnlyAName(t *testing.T) {
	store := migrated(t, open(t, stacktest.PostgresDSN(t)), postgres.Config{Schema: `Шахматка "a"; ?0 $1 %s --`})
	must(t, insert(t, store, kazan()))
	if n, err := store.Count(t.Context(), handbook.City); n != 1 || err != nil {
		t.Errorf("Count = %d, %v; want 1", n, err)
	}
}

func TestAMissingTableOrDatabaseIsNotMigrated(t *testing.T) {
	for _, dsn := range []string{stacktest.PostgresDSN(t), stacktest.Postgres(t).DSN("absent")} {
		err := insert(t, postgres.NewStore(open(t, dsn), nil, postgres.Config{}), kazan())
		if !errors.Is(err, ports.ErrNotMigrated) {
			t.Errorf("got %v, want ErrNotMigrated", err)
		}
	}
}
