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
	must(t, table.Insert(t.Context(), newDevelopers(1)))
	must(t, table.Resolve(t.Context(), "group", event.Replayed, []event.Origin{{}}))
	must(t, table.Migrate(t.Context()))
}

func TestMigrateRefusesATableThatItCannotTrust(t *testing.T) {
	for _, c := range []struct{ change, want string }{
		{"CREATE OR REPLACE TABLE $db.dim_developer (Id UInt8) ENGINE = Memory", "dim_developer exists but was not made by pinsync"},
		{"ALTER TABLE $db.pinsync_resolved_letters MODIFY COMMENT 'mine'", "pinsync_resolved_letters exists but was not made by pinsync"},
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
	for _, missing := range []string{"database", "table"} {
		_, latest := table.Latest(ctx, uuid.New())
		_, count := table.Count(ctx)
		_, resolutions := table.Resolutions(ctx, "group")
		_, resolutionsOf := table.ResolutionsOf(ctx, "group", []event.Origin{{}})
		_, positions := table.Positions(ctx, "group")
		for call, err := range map[string]error{
			"Insert":        table.Insert(ctx, newDevelopers(1)),
			"Latest":        latest,
			"Scan":          table.Scan(ctx, func([]dimension.Developer) error { return nil }),
			"Count":         count,
			"Ping":          table.Ping(ctx),
			"Resolutions":   resolutions,
			"ResolutionsOf": resolutionsOf,
			"Positions":     positions,
			"SavePositions": table.SavePositions(ctx, "group", event.Positions{{}: 1}),
			"Resolve":       table.Resolve(ctx, "group", event.Replayed, []event.Origin{{}}),
		} {
			if !errors.Is(err, ports.ErrNotMigrated) || strings.Contains(err.Error(), "SELECT") {
				t.Errorf("%s without a %s: got %v, want ErrNotMigrated without the statement", call, missing, err)
			}
		}
		db.sql("CREATE DATABASE IF NOT EXISTS $db")
	}
}
