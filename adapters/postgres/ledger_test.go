package postgres_test

import (
	"fmt"
	"maps"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// The migrations that the released formats have.
var (
	format1 = []string{"replica_1", "outbox_1"}
	format2 = []string{"replica_1", "outbox_1", "replica_2", "replica_3", "replica_4"}
)

// migrateTo leaves the schema as an earlier release did.
func (h testHost) migrateTo(t *testing.T, steps []string) {
	t.Helper()
	h.exec(t, `CREATE SCHEMA chessboard;
		CREATE TABLE chessboard.pinsync_migrations (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`)
	for _, step := range steps {
		script, err := os.ReadFile("migrations/" + step + ".sql")
		must(t, err)
		h.exec(t, strings.ReplaceAll(string(script), "{schema}", "chessboard")+"INSERT INTO chessboard.pinsync_migrations VALUES ('"+step+"')")
	}
}

// oldRow is a row of the ledger before its entries had kinds, and the entry that it stands for.
type oldRow struct {
	suffix     string
	origin     event.Origin
	resolution string
	entry      ledger.Entry
}

func oldLetters() []oldRow {
	var rows []oldRow
	for i, how := range []event.Resolution{event.Replayed, event.Corrected, event.Superseded, event.Discarded} {
		origin := event.Origin{Topic: "cities", Partition: 2, Offset: int64(i), UnixMilli: 1_740_823_200_123}
		rows = append(rows, oldRow{"", origin, string(how), ledger.Resolve(origin, how)})
	}
	return rows
}

func oldNotes() []oldRow {
	id := uuid.MustParse("0a1b2c3d-0000-4000-8000-00000000000f")
	first := event.Origin{Topic: "cities", Partition: 2, Offset: 50, UnixMilli: 1_740_823_200_123}
	second := event.Origin{Topic: "letters", Offset: 1 << 40, UnixMilli: 1}
	span := func(from, to int64) event.Span {
		return event.Span{Partition: event.Partition{Topic: "cities", TopicID: id, Index: 2}, From: from, To: to}
	}
	at := func(offset int64) event.Origin {
		return event.Origin{Topic: "cities " + id.String(), Partition: 2, Offset: offset}
	}
	return []oldRow{
		{"#overruled", first, "overruled", ledger.Overrule(first)},
		{"#skipped", first, "skipped", ledger.SkipEvent(first)},
		{"#waiting", first, "waiting", ledger.Entry{Key: ledger.Key{Kind: ledger.Straggler, Origin: first}}},
		{"#waiting", second, "resolved", ledger.Entry{Key: ledger.Key{Kind: ledger.Straggler, Origin: second}, Closed: true}},
		{"#corrections", event.Origin{Topic: id.String(), Offset: 7}, "corrected", ledger.Correct(event.Origin{}, id, 7)},
		{"#corrections", event.Origin{Topic: id.String(), Offset: -1}, "corrected", ledger.Correct(event.Origin{}, id, -1)},
		{"#starts", at(5), "started", ledger.StartAt(span(5, 0), 0)},
		{"#losses", at(5), "lost before 120", ledger.Lose(span(5, 120))},
		{"#losses", at(200), "accepted before 1099511627776", ledger.Accept(span(200, 1<<40))},
	}
}

func TestMigrateCarriesEveryLedgerRowOver(t *testing.T) {
	groups := []string{"g", "a#b", "группа", "g#overruled", "g#skipped", "g#waiting", "g#corrections", "g#starts", "g#losses"}
	for name, format := range map[string]struct {
		steps []string
		rows  []oldRow
	}{"format 1": {format1, oldLetters()}, "format 2": {format2, append(oldLetters(), oldNotes()...)}} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t, "bun")
			h.migrateTo(t, format.steps)
			// A table that is replicated cannot be updated while it has no key.
			h.exec(t, "CREATE PUBLICATION everything FOR ALL TABLES")
			want := map[ledger.Entry]int{}
			for _, row := range format.rows {
				want[row.entry]++
				for _, group := range groups {
					_, err := h.pool.Exec(t.Context(), "INSERT INTO chessboard.pinsync_resolved_letters VALUES ($1, $2, $3, $4, $5, $6, '2020-01-01')",
						group+row.suffix, row.origin.Topic, row.origin.Partition, row.origin.Offset, row.origin.UnixMilli, row.resolution)
					must(t, err)
				}
			}

			store := h.sites(t)
			for _, group := range groups {
				got := map[ledger.Entry]int{}
				for _, kind := range ledger.Kinds() {
					entries, err := store.Entries(t.Context(), group, kind)
					must(t, err)
					for _, entry := range entries {
						got[entry]++
					}
				}
				if !maps.Equal(got, want) {
					t.Errorf("group %s has\n%v, want\n%v", group, got, want)
				}
			}
			h.eventually(t, fmt.Sprint("SELECT FROM chessboard.pinsync_resolved_letters WHERE resolved_at = '2020-01-01' HAVING count(*) = ",
				len(groups)*len(format.rows)))
		})
	}
}

func TestAMigrationMayOutlastTheTimeouts(t *testing.T) {
	h := newHost(t, "bun")
	h.migrateTo(t, format2)
	h.exec(t, `INSERT INTO chessboard.pinsync_resolved_letters VALUES ('g#skipped', 'cities', 0, 0, 0, 'skipped');
		CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(4); RETURN NEW; END $$;
		CREATE TRIGGER slowly BEFORE UPDATE ON chessboard.pinsync_resolved_letters FOR EACH ROW EXECUTE FUNCTION slowly()`)
	db := open(t, h.pool.Config().ConnString()+"&statement_timeout=3000")
	must(t, postgres.NewStore(db, nil, postgres.Config{Timeout: 3 * time.Second}).Migrate(t.Context()))
}

func TestTheLedgerReadsOnlyWhatItIsAskedFor(t *testing.T) {
	ranges := []ledger.Range{{Topic: "cities", First: 5, Last: 7}, {Topic: "cities", First: 9999, Last: math.MaxInt64}}
	whole := []ledger.Range{{Topic: "cities", Last: math.MaxInt64}}
	key := ledger.Key{Kind: ledger.Letter, Origin: event.Origin{Topic: "cities", Offset: 5}}
	for name, c := range map[string]struct {
		call func(*postgres.Store) error
		rows int
	}{
		"EntriesIn": {rows: 5, call: func(s *postgres.Store) error {
			_, err := s.EntriesIn(t.Context(), "g", ranges, ledger.DecisionKinds()...)
			return err
		}},
		"Extents": {rows: 2, call: func(s *postgres.Store) error {
			_, err := s.Extents(t.Context(), "g", whole, ledger.DecisionKinds()...)
			return err
		}},
		"Forget": {rows: 1, call: func(s *postgres.Store) error { return s.Forget(t.Context(), "g", []ledger.Key{key}) }},
	} {
		for statistics, analyze := range map[string]string{"without statistics": "", "with statistics": "; ANALYZE"} {
			t.Run(name+" "+statistics, func(t *testing.T) {
				h := newHost(t, "bun")
				h.sites(t)
				h.exec(t, `INSERT INTO chessboard.pinsync_resolved_letters SELECT 'g', 'cities', 0, generate_series(1, 10000), 0, 'discarded'`+analyze)
				db := open(t, h.pool.Config().ConnString())
				must(t, c.call(postgres.NewStore(db, nil, postgres.Config{})))
				must(t, db.Close()) // A backend reports its reads when it ends.
				h.eventually(t, fmt.Sprint(`SELECT FROM pg_stat_user_tables AS t JOIN pg_stat_user_indexes AS i USING (relid)
					WHERE t.relname = 'pinsync_resolved_letters' AND seq_tup_read = 0 AND idx_tup_read = `, c.rows))
			})
		}
	}
}
