package clickhouse_test

import (
	"errors"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// developerSite is dim_developer, with a topic of its events.
type developerSite struct {
	*declared
	table *developers
	codec *jsoncodec.DeveloperCodec
}

func newDeveloperSite(t *testing.T) developerSite {
	t.Helper()
	s := developerSite{declared: inherit(t)}
	s.table = clickhouse.NewDevelopers(s.DB)
	must(t, s.table.Migrate(t.Context()))
	var err error
	s.codec, err = jsoncodec.NewDeveloperCodec(jsoncodec.Format{}, jsoncodec.Mapping{})
	must(t, err)
	return s
}

func (s developerSite) sharedConfig() app.DimensionConfig {
	cfg := s.config()
	cfg.Format = s.codec.Definition()
	return cfg
}

func (s developerSite) stream() *app.Stream[dimension.Developer] {
	return app.NewDeveloperIngest(s.broker, s.table, s.codec.Decoder, s.sharedConfig())
}

// consumed publishes events, and moves the position past them.
func (s developerSite) consumed(messages ...event.Message) {
	s.publish(messages...)
	bounds, err := s.broker.Bounds(s.tb.Context(), "events")
	must(s.tb, err)
	must(s.tb, s.table.SavePositions(s.tb.Context(), "group", event.Positions{bounds[0].Partition: bounds[0].To}))
}

func reconfigure(t *testing.T, stream *app.Stream[dimension.Developer]) {
	t.Helper()
	_, err := stream.Reconfigure(t.Context())
	must(t, err)
}

// wantRepair checks that a stream finds so much drift, and none once it has rebuilt the table.
func wantRepair(t *testing.T, stream *app.Stream[dimension.Developer], drift int64) {
	t.Helper()
	for _, want := range []int64{drift, 0} {
		report, err := stream.Verify(t.Context(), nil)
		must(t, err)
		if report.Drift() != want {
			t.Fatalf("got a drift of %d, want %d: %+v", report.Drift(), want, report)
		}
		_, err = stream.Rebuild(t.Context(), nil)
		must(t, err)
	}
}

func TestColumnsAddedToDevelopersAreFilledAndVerified(t *testing.T) {
	s := newDeveloperSite(t)
	s.consumed(
		snapshot(1, 1, `"Name":"a","Status":"draft","FoundedYear":1998,"Site":"a.example","Slug":"own","Tags":["x"]`),
		snapshot(2, 1, `"Name":"b","Status":"Draft"`),
		snapshot(3, 1, `"Name":"c","Status":"Draft","FoundedYear":null,"Site":null`))
	wantRepair(t, s.stream(), 3)

	s.sql(`ALTER TABLE $db.dim_developer ADD COLUMN FoundedYear UInt16 AFTER Name, ADD COLUMN Site Nullable(String) DEFAULT 'none',
		ADD COLUMN Slug String DEFAULT upper(Name), ADD COLUMN Tags Array(String)`)
	wantRepair(t, s.stream(), 2)
	must(t, s.table.Migrate(t.Context()))
	s.want("SELECT Name, Status, FoundedYear, Site, Slug, length(Tags) FROM $db.dim_developer_latest ORDER BY Name",
		"a\tDraft\t1998\ta.example\town\t1\nb\tDraft\t0\tnone\tB\t0\nc\tDraft\t0\t\\N\tC\t0")

	s.sql("ALTER TABLE $db.dim_developer UPDATE Slug = 'wrong' WHERE Name = 'b' SETTINGS mutations_sync = 1")
	wantRepair(t, s.stream(), 1)
	s.sql("ALTER TABLE $db.dim_developer DROP COLUMN FoundedYear")
	wantRepair(t, s.stream(), 0)
}

func TestADeveloperDecodedBeforeAColumnWasAddedIsNotInserted(t *testing.T) {
	s := newDeveloperSite(t)
	schema, err := s.table.Schema(t.Context())
	must(t, err)
	decode, err := s.codec.Decoder(schema)
	must(t, err)
	row, _, err := decode(snapshot(1, 1, `"Name":"a","Status":"Draft","FoundedYear":1998`))
	must(t, err)

	s.sql("ALTER TABLE $db.dim_developer ADD COLUMN FoundedYear UInt16")
	must(t, s.table.CheckShape(t.Context()))
	if err := s.table.Insert(t.Context(), []dimension.Developer{row}); !errors.Is(err, ports.ErrColumnsChanged) {
		t.Errorf("got %v, want %v", err, ports.ErrColumnsChanged)
	}
}

func TestADecoderThatReadsNoAddedColumnNeverWipesOne(t *testing.T) {
	s := newDeveloperSite(t)
	s.sql("ALTER TABLE $db.dim_developer ADD COLUMN FoundedYear UInt16")
	s.consumed(snapshot(1, 1, `"Name":"a","Status":"Draft","FoundedYear":1998`))
	reconfigure(t, s.stream())
	wantRepair(t, s.stream(), 1)

	_, err := app.NewDimensionIngest("developer", s.broker, s.table, s.codec.Decode, s.sharedConfig()).Rebuild(t.Context(), nil)
	wantError(t, err, "FoundedYear, which this decoder would wipe")

	host := s.developerStream()
	_, err = host.Rebuild(t.Context(), nil)
	wantError(t, err, "another definition")
	reconfigure(t, host)
	_, err = host.Rebuild(t.Context(), nil)
	wantUnfilled(t, err, "FoundedYear")
	s.want("SELECT FoundedYear FROM $db.dim_developer FINAL", "1998")
}

func TestADecoderOfItsOwnLeavesAddedColumnsToTheirDefaults(t *testing.T) {
	s := newDeveloperSite(t)
	s.sql("ALTER TABLE $db.dim_developer ADD COLUMN FoundedYear UInt16 DEFAULT 7, ADD COLUMN Slug String DEFAULT upper(Name)")
	s.consumed(snapshot(1, 1, `"Name":"a","Status":"Draft","FoundedYear":1998`))
	host := s.developerStream()
	reconfigure(t, host)
	wantRepair(t, host, 1)
	s.want("SELECT FoundedYear, Slug FROM $db.dim_developer FINAL", "7\tA")

	_, err := s.stream().Rebuild(t.Context(), nil)
	wantError(t, err, "another definition")
}

func TestAnUpgradeKeepsWhatOthersPutInAnAddedColumn(t *testing.T) {
	s := newDeveloperSite(t)
	s.sql("ALTER TABLE $db.dim_developer ADD COLUMN Manager String")
	s.sql("INSERT INTO $db.dim_developer (DeveloperId, Name, Manager) VALUES ('" + id(1) + "', 'a', 'by hand')")
	s.consumed(snapshot(1, 1, `"Name":"a","Status":"Draft"`))
	reconfigure(t, s.stream())
	_, err := s.stream().Rebuild(t.Context(), nil)
	wantUnfilled(t, err, "Manager")
}

func TestDevelopersViewShowsAnUnknownStatusAsHidden(t *testing.T) {
	table, db := migrated(t)
	db.sql(`CREATE OR REPLACE VIEW $db.dim_developer_latest AS (SELECT * FROM $db.dim_developer FINAL) COMMENT 'pinsync format 1'`)
	db.sql(`INSERT INTO $db.dim_developer (DeveloperId, Name, Status)
		SELECT generateUUIDv4(number), toString(number), ['Draft', 'Published', 'Hidden', 'Suspended', ''][number + 1] FROM numbers(5)`)
	wantPending(db, table, `replace view "$db"."dim_developer_latest"`)

	for _, sqlType := range []string{"LowCardinality(String)", "Enum8('' = 0, 'Draft' = 1, 'Published' = 2, 'Hidden' = 3, 'Suspended' = 4)"} {
		db.sql("ALTER TABLE $db.dim_developer MODIFY COLUMN Status " + sqlType)
		must(t, table.Migrate(t.Context()))
		wantPending(db, table)
		db.want("SELECT Status FROM $db.dim_developer_latest ORDER BY Name", "Draft\nPublished\nHidden\nHidden\nHidden")
		db.want("SELECT count() FROM $db.dim_developer_latest WHERE Status = 'Hidden'", "3")
	}
}
