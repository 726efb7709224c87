package clickhouse_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestMigrateFromManyHostsAndAgain(t *testing.T) {
	db := newDatabase(t)
	var hosts errgroup.Group
	for range 6 {
		table := clickhouse.NewDevelopers(open(t, db.server.DSN(db.name), clickhouse.Config{}))
		hosts.Go(func() error { return table.Migrate(t.Context()) })
	}
	must(t, hosts.Wait())

	table, rows := clickhouse.NewDevelopers(db.DB), newDevelopers(1)
	must(t, table.Insert(t.Context(), rows))
	must(t, table.Migrate(t.Context()))
	wantLatest(t, table, rows...)

	const want = "(`DeveloperId` UUID, `Name` String, `LegalName` Nullable(String), `Status` LowCardinality(String), " +
		"`LogoFileId` Nullable(UUID), `SourceVersion` Int64, `UpsertedAt` DateTime64(9, 'UTC')) " +
		"ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY DeveloperId"
	got := db.sql("SELECT create_table_query FROM system.tables WHERE database = '$db' AND name = 'dim_developer' FORMAT TSVRaw")
	if !strings.Contains(got, want) {
		t.Errorf("created\n%s\nwant\n%s", got, want)
	}
}

func TestMigrationSQLDoesWhatMigrateDoes(t *testing.T) {
	db := newDatabase(t)
	table := clickhouse.NewDevelopers(db.DB)
	db.script(table.MigrationSQL())
	db.want("SHOW TABLES FROM $db", "dim_developer\ndim_developer_latest\npinsync_definitions\npinsync_ledger\npinsync_positions")
	db.want("SELECT count() FROM $db.pinsync_ledger", "0")
	must(t, table.Insert(t.Context(), newDevelopers(1)))
	must(t, table.Record(t.Context(), "group", []ledger.Entry{ledger.Resolve(event.Origin{}, event.Replayed)}))
	must(t, table.Migrate(t.Context()))
}

func TestMigrateRefusesATableThatItCannotTrust(t *testing.T) {
	for _, c := range []struct{ change, want string }{
		{"CREATE OR REPLACE TABLE $db.dim_developer (Id UInt8) ENGINE = Memory", "dim_developer exists but was not made by pinsync"},
		{"ALTER TABLE $db.pinsync_ledger MODIFY COMMENT 'mine'", "pinsync_ledger exists but was not made by pinsync"},
		{"ALTER TABLE $db.dim_developer MODIFY COMMENT 'pinsync format 2'", "upgrade pinsync"},
		{"ALTER TABLE $db.dim_developer DROP COLUMN LegalName", "has no column LegalName"},
		{"ALTER TABLE $db.dim_developer MODIFY COLUMN Name Nullable(String)", "has the column Name as Nullable(String)"},
	} {
		table, db := migrated(t)
		db.sql(c.change)
		wantError(t, table.Migrate(t.Context()), c.want)
	}
}

func TestEveryCallSaysWhenToMigrate(t *testing.T) {
	db := newDatabase(t)
	table, ctx := clickhouse.NewDevelopers(db.DB), t.Context()
	for _, missing := range []string{"database", "dim_developer", "pinsync_positions", "pinsync_ledger"} {
		if missing != "database" {
			must(t, clickhouse.NewDevelopers(db.DB).Migrate(ctx))
			db.sql("DROP TABLE $db." + missing + " SYNC")
		}
		_, latest := table.Latest(ctx, uuid.New())
		_, count := table.Count(ctx)
		_, entries := table.Entries(ctx, "group", ledger.Letter)
		_, entriesIn := table.EntriesIn(ctx, "group", []ledger.Range{{}}, ledger.Letter)
		_, positions := table.Positions(ctx, "group")
		for call, err := range map[string]error{
			"Insert":        table.Insert(ctx, newDevelopers(1)),
			"Latest":        latest,
			"Scan":          table.Scan(ctx, dimension.Shard{}, func([]dimension.Developer) error { return nil }),
			"Count":         count,
			"CheckShape":    table.CheckShape(ctx),
			"Entries":       entries,
			"EntriesIn":     entriesIn,
			"Positions":     positions,
			"SavePositions": table.SavePositions(ctx, "group", event.Positions{{}: 1}),
			"Record":        table.Record(ctx, "group", []ledger.Entry{ledger.Resolve(event.Origin{}, event.Replayed)}),
		} {
			if !errors.Is(err, ports.ErrNotMigrated) || strings.Contains(err.Error(), "SELECT") {
				t.Errorf("%s without %s: got %v, want ErrNotMigrated without the statement", call, missing, err)
			}
		}
	}
}

func wantPending[R dimension.Row](d database, table *clickhouse.Table[R], want ...string) {
	d.tb.Helper()
	steps, err := table.Pending(d.tb.Context())
	must(d.tb, err)
	if got, want := strings.Join(steps, "\n"), strings.ReplaceAll(strings.Join(want, "\n"), "$db", d.name); got != want {
		d.tb.Errorf("pending:\n%s\nwant:\n%s", got, want)
	}
}

func TestPendingSaysWhatMigrateWouldDo(t *testing.T) {
	db := newDatabase(t)
	table, ctx := clickhouse.NewDevelopers(db.DB), t.Context()
	wantPending(db, table, `create database "$db"`, `create table "$db"."dim_developer"`, `create table "$db"."pinsync_positions"`,
		`create table "$db"."pinsync_ledger"`, `create table "$db"."pinsync_definitions"`, `create view "$db"."dim_developer_latest"`)
	db.want("EXISTS DATABASE $db", "0")
	must(t, table.Migrate(ctx))
	wantPending(db, table)

	db.sql("ALTER TABLE $db.dim_developer ADD COLUMN Extra String")
	wantPending(db, table, `replace view "$db"."dim_developer_latest"`)
	must(t, table.Migrate(ctx))
	consume(t, table, 1, 5)
	db.sql("DROP TABLE $db.dim_developer SYNC")
	wantPending(db, table, `set the positions of the dropped table "$db"."dim_developer" to 0`, `create table "$db"."dim_developer"`,
		`replace view "$db"."dim_developer_latest", if the new table has other columns`)
	db.want("SELECT count() FROM $db.pinsync_positions", "1")
}

func TestPendingSaysWhatMigrateWouldRefuse(t *testing.T) {
	table, db := migrated(t)
	db.sql("ALTER TABLE $db.dim_developer MODIFY COMMENT 'theirs'")
	if _, err := table.Pending(t.Context()); !errors.Is(err, clickhouse.ErrForeignTable) {
		t.Errorf("got %v, want ErrForeignTable", err)
	}
	steps, err := table.PendingAdoption(t.Context())
	must(t, err)
	if len(steps) != 1 || !strings.HasPrefix(steps[0], "mark table") {
		t.Errorf("adopting would %q", steps)
	}
	db.want("SELECT comment FROM system.tables WHERE database = '$db' AND name = 'dim_developer'", "theirs")

	db.sql("ALTER TABLE $db.dim_developer DROP COLUMN LegalName")
	_, err = table.PendingAdoption(t.Context())
	wantError(t, err, "has no column LegalName")
}

func TestAStoreWithoutDefinitionsIsNotMigrated(t *testing.T) {
	table, db := migrated(t)
	consume(t, table, 1, 5)
	db.sql("DROP TABLE $db.pinsync_definitions SYNC")
	wantNotMigrated(t, table.CheckShape(t.Context()))
	wantNotMigrated(t, table.Insert(t.Context(), newDevelopers(1)))
	wantPending(db, table, `create table "$db"."pinsync_definitions"`)
	must(t, table.Migrate(t.Context()))
	wantOffset(t, table, 5)
	consume(t, table, 1, 6)
}

func TestADeclaredTableHasASchemaBeforeItIsMigrated(t *testing.T) {
	d := declare(t, "Name String")
	d.sql("DROP TABLE $db.pinsync_positions SYNC")
	d.restart()
	wantNotMigrated(t, d.table.CheckShape(t.Context()))
	d.restart()
	schema, err := d.table.Schema(t.Context())
	must(t, err)
	if schema.Key != "Key" || len(schema.Columns) != 1 {
		t.Errorf("got the schema %+v", schema)
	}
}

func wantNotMigrated(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, ports.ErrNotMigrated) {
		t.Fatalf("got %v, want ErrNotMigrated", err)
	}
}
