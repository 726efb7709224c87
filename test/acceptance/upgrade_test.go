package acceptance

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestUpgradeGoesOnWithWhatEachReleaseStored(t *testing.T) {
	afterEachUpgrade(t, "work", func(s *site, snapshot map[string]string) {
		if strings.Contains(snapshot["clickhouse"], "pinsync_positions") {
			s.wantToGoOn(onlyTheUnread)
		} else {
			s.wantToGoOn(wholeTopic)
		}
		// What a later migration makes of the old rows is checked here.
		s.wantMarksToCountForOneRecord()
		s.wantRows("SELECT city_name FROM pinsync_lock_names(NULL, 1)", "New")
	})
}

// afterEachUpgrade restores each release's snapshot of a scenario, migrates it, and calls check
// before anything has run.
func afterEachUpgrade(t *testing.T, scenario string, check func(s *site, snapshot map[string]string)) {
	t.Parallel()
	files, err := filepath.Glob(snapshotFile("*", scenario))
	must(t, err)
	if len(files) == 0 {
		t.Fatalf("no release has recorded %q", scenario)
	}
	for _, file := range files {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			s, snapshot := siteFrom(t, readSnapshot(t, file), nil)
			wantSameRows := s.rememberRows()
			s.run(0, "migrate")
			wantSameRows()
			s.wantAnswers(snapshot)
			check(s, snapshot)
		})
	}
}

// bookkeeping lists the tables that a migration may reshape. They are checked by their effects.
const bookkeeping = "('pinsync_migrations', 'pinsync_resolved_letters', 'pinsync_ledger', 'pinsync_positions')"

// rememberRows returns a check that the columns which exist now keep their values.
func (s *site) rememberRows() (wantSame func()) {
	postgres, clickHouse := map[string]string{}, map[string]string{}
	for statement := range strings.Lines(s.query(`
		SELECT format('SELECT ROW(%s)::text FROM %I ORDER BY 1', string_agg(quote_ident(column_name), ', '), table_name)
		FROM information_schema.columns WHERE table_schema = 'chessboard' AND table_name NOT IN ` + bookkeeping + ` GROUP BY table_name`)) {
		postgres[statement] = s.query(statement)
	}
	for statement := range strings.Lines(s.clickHouse(`
		SELECT concat('SELECT (', arrayStringConcat(groupArray(name), ', '), ') AS row FROM ', database, '.', table, ' FINAL ORDER BY row')
		FROM system.columns WHERE database = '{db}' AND NOT endsWith(table, '_latest') AND table NOT IN ` + bookkeeping + ` GROUP BY database, table`)) {
		clickHouse[statement] = s.clickHouse(statement)
	}
	return func() {
		for statement, rows := range postgres {
			s.wantRows(statement, rows)
		}
		for statement, rows := range clickHouse {
			s.wantDimension(statement, rows)
		}
	}
}

func (s *site) answer(question string) string {
	s.Helper()
	return s.run(0, append(strings.Fields(question), "--json")...).Stdout
}

// wantAnswers checks that today's answers hold all that the release's did.
func (s *site) wantAnswers(released map[string]string) {
	decode := func(text string) (values []any) {
		for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
			var value any
			must(s.T, decoder.Decode(&value))
			values = append(values, value)
		}
		return values
	}
	newFields := cmp.FilterPath(func(path cmp.Path) bool {
		_, inObject := path.Last().(cmp.MapIndex)
		was, _ := path.Last().Values()
		return inObject && !was.IsValid()
	}, cmp.Ignore())
	for _, question := range questions {
		if answer, asked := released[question]; asked {
			if diff := cmp.Diff(decode(answer), decode(s.answer(question)), newFields); diff != "" {
				s.Errorf("%s (-released +today):\n%s", question, diff)
			}
		}
	}
}

// resumption is how many events a stream reads, and what a replay of its open letter then does.
type resumption struct {
	read   float64
	replay replayed
}

var (
	onlyTheUnread = resumption{1, replayed{Applied: 1, Resolved: 1}}
	// A dimension that has just got its positions reads again, and so stores the open letter's event.
	wholeTopic = resumption{6, replayed{Stale: 1, Resolved: 1}}
)

// wantToGoOn finishes the work that TestSnapshotOfWork left.
func (s *site) wantToGoOn(dimension resumption) {
	waiting := s.query("SELECT message_id FROM pinsync_outbox ORDER BY aggregate_id")
	in := s.start()
	s.awaitCommitted(cities, developers)
	for stream, want := range map[string]resumption{"handbook": onlyTheUnread, "developer": dimension} {
		in.awaitAbove(want.read-1, "pinsync_events_total", `stream="`+stream+`"`)
		equal(s.T, "events read by "+stream, in.metric("pinsync_events_total", `stream="`+stream+`"`), want.read)
		equal(s.T, "replay of "+stream, runJSON[replayed](s, 0, "dlq", "replay", stream), want.replay)
		equal(s.T, "letters of "+stream, s.countLetters(stream), 0)
		s.run(0, "verify", stream)
	}

	s.published()
	delivered := map[string]string{}
	for _, r := range s.read(projects) {
		delivered[string(r.Key)] = header(r, "MessageId")
		s.contains(string(r.Value), `"CityName":"New"`)
		s.contains(header(r, "traceparent"), traceID)
	}
	equal(s.T, "MessageIds", []string{delivered[guid(1)], delivered[guid(2)]}, strings.Fields(waiting))

	s.consume(city(1, "A duplicate", 2, "MessageId", "marked"), city(5, "Later", 2), developer(5, "Later", 2))
	in.awaitMetric(1, "pinsync_events_total", `stream="handbook"`, `outcome="duplicate"`)
	s.wantRows(allCities, "1|New|2", "2|Refused|1", "4|Refused|1", "5|Later|2")
	s.wantDimension(developerNames, "Later", "New", "Refused", "Refused")
	s.wantRows(allProjects, "Akmola|New|2", "Akmola|New|2")
}

// wantMarksToCountForOneRecord checks that of old marks and of new ones.
func (s *site) wantMarksToCountForOneRecord() {
	s.consume(city(1, "A duplicate", 2, "MessageId", "marked"), city(6, "Shares an old id", 1, "MessageId", "marked"))
	s.consume(city(5, "Marked", 3, "MessageId", "new"))
	s.consume(city(6, "Shares a new id", 2, "MessageId", "new"))
	s.wantRows("SELECT name FROM handbook_cities WHERE id IN (1, 5, 6) ORDER BY id", "New", "Marked", "Shares a new id")
	s.wantRows("SELECT count(*) FROM pinsync_inbox WHERE marked_at > (SELECT max(applied_at) FROM pinsync_migrations)", "3")
}
