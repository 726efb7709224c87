package clickhouse_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

func wantFilled[R dimension.Row](t *testing.T, table *clickhouse.Table[R], want ...string) {
	t.Helper()
	got, err := table.FilledColumns(t.Context())
	must(t, err)
	if !slices.Equal(got, want) {
		t.Errorf("the filled columns are %q, want %q", got, want)
	}
}

func TestAColumnIsFilledOnceARowDiffersFromItsDefault(t *testing.T) {
	cases := []struct{ column, value string }{
		{"String", "'a'"},
		{"FixedString(3)", "'a'"},
		{"UUID", "generateUUIDv4()"},
		{"Nullable(Int32)", "0"},
		{"Nullable(Int32) DEFAULT 5", "NULL"},
		{"LowCardinality(String) DEFAULT 'new'", "''"},
		{"LowCardinality(Nullable(String))", "''"},
		{"Enum8('b' = 2, 'a' = -1)", "'b'"},
		{"Enum8('a' = 1, 'b' = 2) DEFAULT 'b'", "'a'"},
		{"Float64", "nan"},
		{"Float32 DEFAULT nan", "0"},
		{"Decimal(9, 2) DEFAULT 1.5", "0"},
		{"Date32", "'2020-01-01'"},
		{"DateTime64(3, 'Asia/Tokyo')", "'2020-01-01 00:00:00'"},
		{"Array(Nullable(String))", "[NULL]"},
		{"Array(String) DEFAULT ['a']", "[]"},
		{"Map(LowCardinality(String), Array(Int8))", "map('', [])"},
		{"Tuple(a Nullable(Int8), b String)", "(0, '')"},
		{"IPv4 DEFAULT '10.0.0.1'", "'10.0.0.2'"},
	}
	table, db := migrated(t)
	additions := []string{"ADD COLUMN Computed String DEFAULT concat(Name, '!')", "ADD COLUMN Seen DateTime DEFAULT now()", "ADD COLUMN Made Int8 MATERIALIZED 1"}
	var names, values []string
	for i, c := range cases {
		names = append(names, fmt.Sprintf("C%02d", i))
		values = append(values, c.value)
		additions = append(additions, "ADD COLUMN "+names[i]+" "+c.column)
	}
	db.sql("ALTER TABLE $db.dim_developer " + strings.Join(additions, ", "))
	wantFilled(t, table)
	db.sql("INSERT INTO $db.dim_developer (DeveloperId, SourceVersion, UpsertedAt) SELECT generateUUIDv4(), 1, now() FROM numbers(1000)")
	wantFilled(t, table)
	db.sql("INSERT INTO $db.dim_developer (Name, " + strings.Join(names, ", ") + ") VALUES ('a', " + strings.Join(values, ", ") + ")")
	wantFilled(t, table, append(names, "Name")...)

	if fills := table.Fills(&dimension.Developer{Name: "a", LogoFileID: new(uuid.New())}); !slices.Equal(fills, []string{"Name", "LogoFileId"}) {
		t.Errorf("a developer fills %q", fills)
	}
}

func TestAMissingTableHasNoFilledColumnsUntilItIsMigrated(t *testing.T) {
	_, err := clickhouse.NewDevelopers(newDatabase(t).DB).FilledColumns(t.Context())
	wantNotMigrated(t, err)
}

// inherit returns a database in which another consumer has made the tables, and pinsync nothing.
func inherit(t *testing.T, statements ...string) *declared {
	t.Helper()
	d := &declared{database: newDatabase(t), broker: memory.NewBroker()}
	d.broker.CreateTopic("events", 1)
	d.broker.CreateTopic("letters", 1)
	d.sql("CREATE DATABASE $db")
	for _, statement := range statements {
		d.sql(statement)
	}
	d.restart()
	return d
}

func (d *declared) publish(messages ...event.Message) {
	d.tb.Helper()
	must(d.tb, errors.Join(d.broker.Publish(d.tb.Context(), messages)...))
}

func refusals[R any](t *testing.T, stream *app.Stream[R]) error {
	t.Helper()
	preflight, err := stream.Preflight(t.Context(), nil)
	must(t, err)
	return errors.Join(preflight.Refusals...)
}

func wantUnfilled(t *testing.T, err error, want ...string) {
	t.Helper()
	if unfilled, ok := errors.AsType[*definition.UnfilledColumns](err); !ok || !slices.Equal(unfilled.Columns, want) {
		t.Fatalf("got %v, want %q to be unfilled", err, want)
	}
}

func (d *declared) developerStream() *app.Stream[dimension.Developer] {
	return app.NewDimensionIngest("developer", d.broker, clickhouse.NewDevelopers(d.DB), jsoncodec.DecodeDeveloper, d.config())
}

func TestPreflightNamesAnOldConsumersColumnBeforeMigrate(t *testing.T) {
	d := inherit(t,
		"CREATE TABLE $db.dim_developer "+developerColumns+" ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY DeveloperId",
		"ALTER TABLE $db.dim_developer ADD COLUMN Region String, ADD COLUMN Unused String",
		"INSERT INTO $db.dim_developer (Name, LegalName, Region) VALUES ('a', 'b', 'north')")
	d.publish(snapshot(1, 1, `"Name":"a","Status":"Published"`))
	wantUnfilled(t, refusals(t, d.developerStream()), "LegalName", "Region")
	d.want("SHOW TABLES FROM $db", "dim_developer")
}

func TestPreflightSaysWhatIsWrongWithATableBeforeMigrate(t *testing.T) {
	d := inherit(t,
		"CREATE TABLE $db.dim_developer "+developerColumns+" ENGINE = MergeTree ORDER BY DeveloperId",
		"CREATE TABLE $db.dim ("+ownColumns+") ENGINE = ReplacingMergeTree ORDER BY Key")
	wantError(t, refusals(t, d.developerStream()), "has the engine MergeTree")
	wantError(t, refusals(t, d.stream()), "has no version column")
	d.sql("ALTER TABLE $db.dim_developer DROP COLUMN LegalName")
	wantError(t, refusals(t, d.developerStream()), "has no column LegalName")
	d.sql("DROP TABLE $db.dim")
	wantError(t, refusals(t, d.stream()), "does not exist")
}

// recipe returns the manual's statements that fill a column from a parent, for the table dim.
func recipe(t *testing.T) []string {
	t.Helper()
	page, err := os.ReadFile("../../docs/dimensions.md")
	must(t, err)
	_, text, _ := strings.Cut(string(page), "### Fill a column from a parent")
	_, text, _ = strings.Cut(text, "```sql\n")
	text, _, _ = strings.Cut(text, ";\n```")
	return strings.Split(strings.NewReplacer("pin_dev_stats", "$db", "dim_property_object", "dim").Replace(text), ";")
}

func TestTheManualsRecipeFillsAColumnFromAParent(t *testing.T) {
	const project, lateProject, oldDeveloper, developer, lateDeveloper = 10, 11, 20, 21, 22
	addProject := func(project, developer int) string {
		return fmt.Sprintf("INSERT INTO $db.dim_project VALUES ('%s', '%s', now())", id(project), id(developer))
	}
	object := func(n, project int) event.Message { return snapshot(n, 1, fmt.Sprintf(`"ProjectId":%q`, id(project))) }
	d := inherit(t,
		"CREATE TABLE $db.dim_project (ProjectId UUID, DeveloperId UUID, UpsertedAt DateTime64(3)) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY ProjectId",
		"CREATE TABLE $db.dim ("+ownColumns+", ProjectId UUID, DeveloperId UUID DEFAULT toUUIDOrZero('')) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY Key",
		addProject(project, developer),
		fmt.Sprintf("INSERT INTO $db.dim VALUES ('%s', 1, '2024-05-06 07:08:09.123', '%s', '%s')", id(1), id(project), id(oldDeveloper)))
	wantDevelopers := func(want ...string) {
		t.Helper()
		d.want("SELECT DeveloperId FROM $db.dim_latest ORDER BY toString(Key)", strings.Join(want, "\n"))
		d.wantDrift(0)
	}
	d.publish(object(1, project), object(2, project))
	wantUnfilled(t, refusals(t, d.stream()), "DeveloperId")

	statements := recipe(t)
	refresh := "SYSTEM REFRESH VIEW $db.fill_property_object"
	if d.sql("SELECT arrayMap(n -> toUInt32OrZero(n), splitByChar('.', version())) < [24, 10]") == "1" { // The manual has its SELECT run by hand.
		_, query, _ := strings.Cut(statements[2], " AS\n")
		refresh = "INSERT INTO $db.dim " + query
		statements = statements[:2]
	}
	for _, statement := range statements {
		d.sql(statement)
	}
	d.restart()
	must(t, refusals(t, d.stream()))
	must(t, d.table.Migrate(t.Context()))
	d.rebuild()
	d.consume(object(3, project), object(4, lateProject))
	wantDevelopers(id(oldDeveloper), id(developer), id(developer), dimension.Key{}.String())

	d.sql(addProject(lateProject, lateDeveloper))
	d.sql("SYSTEM RELOAD DICTIONARY $db.project_developer")
	d.sql(refresh)
	d.await("SELECT countIf(empty(DeveloperId)) FROM $db.dim_latest", "0")
	d.sql("OPTIMIZE TABLE $db.dim FINAL")
	wantDevelopers(id(oldDeveloper), id(developer), id(developer), id(lateDeveloper))
}
