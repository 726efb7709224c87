package clickhouse_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/uuid"
	"go.uber.org/goleak"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m, func() error { return goleak.Find() }) }

type developers = clickhouse.Table[dimension.Developer]

// database is a test's own database on the shared server.
type database struct {
	*clickhouse.DB
	tb     testing.TB
	server *stack.ClickHouse
	name   string
}

// newDatabase returns one that does not exist yet.
func newDatabase(tb testing.TB) database {
	tb.Helper()
	d := database{tb: tb, server: stacktest.ClickHouse(tb), name: stacktest.Name(tb)}
	tb.Cleanup(func() { d.sql("DROP DATABASE IF EXISTS $db SYNC") })
	d.DB = open(tb, d.server.DSN(d.name), clickhouse.Config{})
	return d
}

// sql runs a statement over HTTP, past the client under test. $db is the database.
func (d database) sql(statement string) string {
	d.tb.Helper()
	result, err := d.server.Query(context.WithoutCancel(d.tb.Context()), strings.ReplaceAll(statement, "$db", d.name))
	must(d.tb, err)
	return result
}

func (d database) script(statements string) {
	d.tb.Helper()
	for _, statement := range oneStatement.FindAllString(strings.TrimSpace(statements), -1) {
		d.sql(statement)
	}
}

// oneStatement ends at a semicolon that is not in a text.
var oneStatement = regexp.MustCompile(`(?:'[^']*'|[^;'])+`)

func migrated(tb testing.TB) (*developers, database) {
	tb.Helper()
	db := newDatabase(tb)
	table := clickhouse.NewDevelopers(db.DB)
	must(tb, table.Migrate(tb.Context()))
	return table, db
}

func open(tb testing.TB, dsn string, config clickhouse.Config) *clickhouse.DB {
	tb.Helper()
	db, err := clickhouse.Open(dsn, config)
	must(tb, err)
	tb.Cleanup(func() { must(tb, db.Close()) })
	return db
}

func newDevelopers(n int) []dimension.Developer {
	rows := make([]dimension.Developer, n)
	for i := range rows {
		rows[i] = dimension.Developer{
			ID:            uuid.New(),
			Name:          fmt.Sprint("Developer ", i),
			Status:        dimension.Published,
			SourceVersion: 1,
			UpsertedAt:    time.Date(2024, 5, 6, 7, 8, 9, 123456789, time.UTC),
		}
		if i%2 == 0 {
			rows[i].LegalName, rows[i].LogoFileID = new(fmt.Sprint("LLC ", i)), new(uuid.New())
		}
	}
	return rows
}

// wantLatest checks that reading the keys of rows gives those rows.
func wantLatest[R dimension.Row](tb testing.TB, table *clickhouse.Table[R], rows ...R) {
	tb.Helper()
	keys := make([]dimension.Key, len(rows))
	for i, row := range rows {
		keys[i] = row.Key()
	}
	got, err := table.Latest(tb.Context(), keys...)
	must(tb, err)
	byKey := cmpopts.SortSlices(func(a, b R) bool { return a.Key().String() < b.Key().String() })
	sameZone := cmp.Comparer(func(a, b time.Time) bool { return a.Equal(b) && a.Location() == b.Location() })
	if diff := cmp.Diff(rows, got, byKey, sameZone); diff != "" {
		tb.Errorf("Latest (-want +got):\n%s", diff)
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wantError(tb testing.TB, err error, text string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		tb.Fatalf("got error %v, want one with %q", err, text)
	}
}
