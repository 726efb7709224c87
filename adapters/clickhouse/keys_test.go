package clickhouse_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/test/stack"
)

// remake gives dim another definition.
func (d *declared) remake(ddl string, roles dimension.Roles) {
	d.tb.Helper()
	d.sql("DROP TABLE $db.dim SYNC")
	d.sql("CREATE TABLE $db.dim " + ddl)
	var err error
	d.table, err = clickhouse.NewDeclaredWith(d.DB, "dim", roles)
	must(d.tb, err)
	must(d.tb, d.table.Migrate(d.tb.Context()))
}

func inCity(n, version int, city, day string) event.Message {
	m := snapshot(n, version, fmt.Sprintf(`"City":%q`, city))
	m.Headers[0].Value = []byte(day + "T07:08:09.5Z")
	return m
}

func TestTheIDIsFoundOrAskedFor(t *testing.T) {
	db := newDatabase(t)
	db.sql("CREATE DATABASE $db")
	for _, c := range []struct{ columns, key, named, id, refusal string }{
		{columns: "Key UUID, Id String", key: "(Key) PRIMARY KEY (Key)", id: "Key"},
		{columns: "Key UUID", key: "(Key, UpsertedAt)", id: "Key"},
		{columns: "Tenant UInt32, Key UUID", key: "(Tenant, Key)", id: "Key"},
		{columns: "Owner UUID, id UUID", key: "(id, Owner)", id: "id"},
		{columns: "Owner UUID, LayoutGroupId UUID", key: "(Owner, LayoutGroupId)", id: "LayoutGroupId"},
		{columns: "Owner UUID, Key UUID", key: "(Owner, Key)", named: "Key", id: "Key"},

		{columns: "Owner UUID, Key UUID", key: "(Owner, Key)", refusal: "columns: {id: COLUMN}"},
		{columns: "Owner UUID, Code String", key: "(Owner, Code)", refusal: "columns: {id: COLUMN}"},
		{columns: "Key UUID", key: "tuple()", refusal: "order it by a UUID column"},
		{columns: "Key UUID", key: "Key", named: "Other", refusal: "ordered by Other or a key that holds it, but is ordered by Key"},
		{columns: "Name String, Id UUID", key: "Name", refusal: "ordered by Id or a key that holds it"},
		{columns: "Id Int64", key: "Id", refusal: "has the id Id as Int64, but an event's Id is a GUID: make the table with `Id UUID`"},
		{columns: "Owner UUID, Id String", key: "(Id, Owner)", refusal: "has the id Id as String"},
		{columns: "Id UUID, full_name String, FullName String", key: "Id", refusal: "full_name and FullName, which one field would fill"},
		{columns: "Id UUID, At Array(Tuple(lat Float64, Lat Float64))", key: "Id", refusal: "the column At the parts lat and Lat"},
	} {
		db.sql("DROP TABLE IF EXISTS $db.dim_layout_group")
		statement := "CREATE TABLE $db.dim_layout_group (" + c.columns + ", SourceVersion Int64, UpsertedAt DateTime) " +
			"ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY " + c.key
		if c.key == "tuple()" && db.isRecent() {
			statement += " SETTINGS allow_suspicious_primary_key = 1"
		}
		db.sql(statement)
		table, err := clickhouse.NewDeclaredWith(db.DB, "dim_layout_group", dimension.Roles{ID: c.named})
		must(t, err)
		schema, err := table.Schema(t.Context())
		if c.refusal != "" {
			wantPlain(t, err, c.refusal)
		} else if err != nil || schema.Key != c.id {
			t.Errorf("%s: got %+v, %v", statement, schema, err)
		}
	}
	_, err := clickhouse.NewDeclaredWith(db.DB, "dim", dimension.Roles{Version: "UpsertedAt"})
	wantError(t, err, "need a column each")
}

func TestReadsAndRepairsGoByTheID(t *testing.T) {
	const columns = "(Key UUID, City String, `the rev` UInt32, at DateTime('Asia/Tokyo')) ENGINE = ReplacingMergeTree"
	for _, engine := range []string{
		"(at) ORDER BY (City, Key)",
		"(at) ORDER BY (Key, City)",
		"(at) PARTITION BY City ORDER BY Key",
		"(`the rev`) ORDER BY Key",
		"(`the rev`) PARTITION BY toYYYYMM(at) ORDER BY (City, Key)",
	} {
		t.Run(engine, func(t *testing.T) {
			d, ctx := declare(t, "N UInt8"), t.Context()
			d.remake(columns+engine, dimension.Roles{ID: "Key", Version: "the rev", Time: "at"})
			day := "2024-06-01"
			if strings.Contains(engine, "rev") {
				day = "2024-04-01" // The higher version has the earlier time.
			}
			d.consume(inCity(1, 1, "Omsk", "2024-05-01"), inCity(2, 1, "Omsk", "2024-05-01"))
			d.consume(inCity(1, 2, "Kazan", day))
			wantRight := func() {
				t.Helper()
				for range 2 {
					d.want("SELECT City, `the rev` FROM $db.dim_latest ORDER BY Key", "Kazan\t2\nOmsk\t1")
					d.want("SELECT count() FROM $db.dim_latest WHERE City = 'Omsk'", "1")
					if count, err := d.table.Count(ctx); count != 2 || err != nil {
						t.Errorf("counted %d, %v", count, err)
					}
					d.wantDrift(0)
					d.sql("OPTIMIZE TABLE $db.dim FINAL")
				}
			}
			wantRight()
			key := uuid.MustParse(id(1))
			stamps, err := d.table.Stamps(ctx, []dimension.Key{key})
			must(t, err)
			if got := stamps[key]; got.SourceVersion != 2 || got.UpsertedAt.Format(time.RFC3339Nano) != day+"T07:08:09Z" {
				t.Errorf("got the stamp %v", got)
			}
			if latest, err := d.table.LatestTime(ctx); err != nil || latest.Format(time.DateOnly) != max(day, "2024-05-01") {
				t.Errorf("got the latest time %v, %v", latest, err)
			}

			for _, city := range []string{"Abakan", "Yalta"} { // One sorts before the right row, and one after.
				d.sql("INSERT INTO $db.dim SELECT Key, '" + city + "', `the rev`, at + 5 FROM $db.dim_latest")
				d.wantDrift(2)
				d.rebuild()
				wantRight()
			}
		})
	}
}

func TestClusterARepairWinsOverARowInAnotherPartition(t *testing.T) {
	c := newCluster(t)
	c.migrate()
	d := c.withTopic()
	d.DB = open(t, c.server.DSN(c.name), replicas)
	c.sql("CREATE TABLE $db.dim (" + ownColumns + ", City String) " +
		"ENGINE = ReplicatedReplacingMergeTree('/$db/dim', '{replica}', UpsertedAt) PARTITION BY City ORDER BY (City, Key)")
	d.restart()
	must(t, d.table.Migrate(t.Context()))
	d.consume(inCity(1, 1, "Omsk", "2024-05-01"))
	for n := range 5 { // Each partition numbers its own blocks.
		c.sql("INSERT INTO $db.dim VALUES ('" + id(2) + "', " + fmt.Sprint(n) + ", 0, 'Yalta')")
	}
	c.sql("INSERT INTO $db.dim SELECT * REPLACE ('Yalta' AS City) FROM $db.dim WHERE City = 'Omsk'")
	d.wantDrift(1)
	d.rebuild()
	d.wantDrift(0)
}

func TestClusterACompoundKeyIsScannedThroughADistributedTable(t *testing.T) {
	c := newCluster(t)
	c.sql("CREATE DATABASE IF NOT EXISTS $db ON CLUSTER " + stack.ClusterOfShards)
	c.sql("CREATE TABLE $db.local ON CLUSTER " + stack.ClusterOfShards + " " + developerColumns +
		" ENGINE = ReplacingMergeTree(SourceVersion) ORDER BY (SourceVersion, DeveloperId)")
	c.sql("CREATE TABLE $db.dim_developer AS $db.local ENGINE = Distributed(" + stack.ClusterOfShards + ", $db, local, cityHash64(DeveloperId))")
	table := c.developers(clickhouse.Config{})
	must(t, table.Adopt(t.Context()))
	rows := newDevelopers(100)
	for range 2 {
		for i := range rows {
			rows[i].SourceVersion++
		}
		must(t, table.Insert(t.Context(), rows))
	}
	wantLatest(t, table, rows...)
	wantScanned(t, table, len(rows), 3, func() {})
}

func TestClusterAReadOnlyUserScansACompoundKey(t *testing.T) {
	c := newCluster(t)
	c.sql("CREATE DATABASE IF NOT EXISTS $db")
	c.sql("CREATE TABLE $db.dim_developer " + developerColumns + " ENGINE = " + plain + " ORDER BY (Name, DeveloperId)")
	must(t, c.developers(clickhouse.Config{}).Adopt(t.Context()))
	fill(c.database, 40_000, 1)
	reader := c.developersAsUserWith("SELECT ON $db.*")
	c.sql("ALTER USER $db SETTINGS readonly = 1")
	wantScanned(t, reader, 40_000, 1, func() {})
}

func wantScanned(t *testing.T, table *developers, entities int, version int64, eachPage func()) {
	t.Helper()
	seen := map[dimension.Key]bool{}
	must(t, table.Scan(t.Context(), dimension.Shard{}, func(page []dimension.Developer) error {
		if len(page) == 0 || len(page) > 32<<10 {
			t.Errorf("a page has %d rows", len(page))
		}
		for _, row := range page {
			if seen[row.ID] || row.SourceVersion != version {
				t.Fatalf("got %+v; seen before: %t", row, seen[row.ID])
			}
			seen[row.ID] = true
		}
		eachPage()
		return table.CheckShape(t.Context())
	}))
	if count, err := table.Count(t.Context()); len(seen) != entities || count != int64(entities) {
		t.Errorf("scanned %d and counted %d, want %d: %v", len(seen), count, entities, err)
	}
}

func TestAScanReadsATableOnceThoughItsKeyDoesNotBeginWithTheID(t *testing.T) {
	const entities = 70_000
	db := newDatabase(t)
	db.sql("CREATE DATABASE $db")
	db.sql("CREATE TABLE $db.dim_developer " + developerColumns + " ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY (SourceVersion, DeveloperId)")
	table := clickhouse.NewDevelopers(db.DB)
	must(t, table.Adopt(t.Context()))
	for _, version := range []int{1, 3, 2} {
		fill(db, entities, version)
	}
	// A second reading would find these rows.
	wantScanned(t, table, entities, 3, func() { fill(db, entities, 4) })

	errStop := errors.New("stop")
	for range 10 { // More than the pool holds.
		if err := table.Scan(t.Context(), dimension.Shard{}, func([]dimension.Developer) error { return errStop }); !errors.Is(err, errStop) {
			t.Fatalf("got %v", err)
		}
	}
}

func TestASortedScanSurvivesADefaultThatFails(t *testing.T) {
	d := declare(t, "N UInt8")
	d.remake("("+ownColumns+", N UInt8, Share UInt8 DEFAULT intDiv(100, N)) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY (N, Key)", dimension.Roles{})
	d.consume(snapshot(1, 1, `"N":0,"Share":1`), snapshot(2, 1, `"N":2`))
	d.wantDrift(0)
}

func TestTheViewFollowsAChangeOfEngine(t *testing.T) {
	d := declare(t, "City String")
	d.remake("("+ownColumns+", City String) ENGINE = ReplacingMergeTree(SourceVersion) ORDER BY Key", dimension.Roles{})
	d.sql("SYSTEM STOP MERGES $db.dim")
	d.consume(inCity(1, 2, "Kazan", "2024-04-01"), inCity(1, 1, "Tver", "2024-06-01"))
	d.consume(inCity(1, 1, "Omsk", "2024-05-01"))
	d.want("SELECT City FROM $db.dim_latest", "Kazan")
	if steps, err := d.table.Pending(t.Context()); len(steps) > 0 || err != nil {
		t.Errorf("still pending: %v, %v", steps, err)
	}
}

type revised struct {
	ID  uuid.UUID `ch:"Id"`
	Rev int64
	At  time.Time `ch:"updated_at"`
}

func (r revised) Key() dimension.Key { return r.ID }
func (r revised) Stamp() dimension.Stamp {
	return dimension.Stamp{UpsertedAt: r.At, SourceVersion: r.Rev}
}

func TestAStructNamesItsVersionAndTime(t *testing.T) {
	db := newDatabase(t)
	table, err := clickhouse.NewTable[revised](db.DB, clickhouse.TableSpec{
		Name: "dim", KeyColumn: "Id", VersionColumn: "Rev", TimeColumn: "updated_at",
		DDL: "(Id UUID, Rev Int64, updated_at DateTime) ENGINE = ReplacingMergeTree(Rev) ORDER BY Id",
	})
	must(t, err)
	if script := table.MigrationSQL(); strings.Contains(script, "CREATE VIEW") {
		t.Errorf("the script guesses the view's order:\n%s", script)
	}
	must(t, table.Migrate(t.Context()))
	row := revised{ID: uuid.New(), Rev: 2, At: time.Unix(10, 0).UTC()}
	must(t, table.Insert(t.Context(), []revised{row}))
	must(t, table.Insert(t.Context(), []revised{{ID: row.ID, Rev: 1, At: time.Unix(20, 0)}}))
	wantLatest(t, table, row)
}
