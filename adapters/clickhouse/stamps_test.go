package clickhouse_test

import (
	"math"
	"net/url"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

func TestStampsHoldAnyTimeAndVersionOfTheirColumns(t *testing.T) {
	d := declare(t, "N UInt8")
	d.sql(`CREATE OR REPLACE TABLE $db.dim (Key UUID, SourceVersion UInt64, UpsertedAt DateTime64(3, 'Asia/Tokyo'))
		ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY Key`)
	d.sql("INSERT INTO $db.dim VALUES ('" + id(1) + "', 18446744073709551615, '2299-01-01 09:00:00.250'), ('" + id(2) + "', 1, '1970-01-01 08:59:58.750')")
	late := time.Date(2299, 1, 1, 0, 0, 0, 250e6, time.UTC)
	want := dimension.Stamps{
		uuid.MustParse(id(1)): {UpsertedAt: late, SourceVersion: math.MaxInt64},
		uuid.MustParse(id(2)): {UpsertedAt: time.UnixMilli(-1250), SourceVersion: 1},
	}
	got, err := d.table.Stamps(t.Context(), []dimension.Key{uuid.MustParse(id(1)), uuid.MustParse(id(2))})
	must(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("Stamps (-want +got):\n%s", diff)
	}
	if at, err := d.table.LatestTime(t.Context()); err != nil || !at.Equal(late) {
		t.Errorf("LatestTime is %s, %v", at, err)
	}
}

func TestAnEntityInSeveralPartitionsCountsOnce(t *testing.T) {
	d := declare(t, "N UInt8")
	d.sql("CREATE OR REPLACE TABLE $db.dim (" + ownColumns + ", N UInt8) ENGINE = ReplacingMergeTree(UpsertedAt) PARTITION BY N ORDER BY Key")
	d.sql("INSERT INTO $db.dim SELECT reinterpretAsUUID(toUInt128(number % 1000)), 1, now64(), number % 7 FROM numbers(5000)")
	if count, err := d.table.Count(t.Context()); count != 1000 || err != nil {
		t.Errorf("counted %d, with the error %v", count, err)
	}
}

func TestClusterTheRunUsersRightsAndAnyProfileWillDo(t *testing.T) {
	c := newCluster(t)
	c.migrate()
	table := c.developersAsUserWith("SELECT, INSERT ON $db.*", "SELECT ON system.replicas", "SELECT ON system.replication_queue")
	c.sql("ALTER USER $db SETTINGS send_logs_level = 'trace'")
	rows := newDevelopers(10_000)
	must(t, table.Insert(t.Context(), rows))
	keys := make([]dimension.Key, len(rows))
	for i, row := range rows {
		keys[i] = row.ID
	}
	if stamps, err := table.Stamps(t.Context(), keys); len(stamps) != len(rows) || err != nil {
		t.Errorf("got %d stamps, with the error %v", len(stamps), err)
	}
	must(t, table.Forget(t.Context(), "group", []ledger.Key{ledger.SkipEvent(event.Origin{Topic: "events"}).Key}))

	c.sql("ALTER USER $db SETTINGS readonly = 1, do_not_merge_across_partitions_select_final = 1")
	dsn, err := url.Parse(c.server.DSN(c.name))
	must(t, err)
	dsn.User = url.UserPassword(c.name, "secret")
	reader := clickhouse.NewDevelopers(open(t, dsn.String(), clickhouse.Config{}))
	if count, err := reader.Count(t.Context()); count != 10_000 || err != nil {
		t.Errorf("counted %d, with the error %v", count, err)
	}
}
