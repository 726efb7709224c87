package acceptance

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func (s *site) exec(statements string, args ...any) {
	s.Helper()
	_, err := s.db.Exec(s.Context(), fmt.Sprintf(statements, args...))
	must(s.T, err)
}

// query returns a line for each row, with "|" between values and "-" for NULL.
func (s *site) query(statement string) string {
	s.Helper()
	rows, err := s.db.Query(s.Context(), statement, pgx.QueryExecModeSimpleProtocol)
	must(s.T, err)
	lines, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) {
		var values []string
		for _, value := range row.RawValues() {
			if value == nil {
				value = []byte("-")
			}
			values = append(values, string(value))
		}
		return strings.Join(values, "|"), nil
	})
	must(s.T, err)
	return strings.Join(lines, "\n")
}

func (s *site) wantRows(statement string, lines ...string) {
	s.Helper()
	equal(s.T, statement, s.query(statement), strings.Join(lines, "\n"))
}

func (s *site) awaitRows(statement string, lines ...string) {
	s.Helper()
	s.eventually(fmt.Sprintf("%s to give %q", statement, lines), func() bool { return s.query(statement) == strings.Join(lines, "\n") })
}

const (
	allCities   = "SELECT id, name, replica_version FROM handbook_cities ORDER BY id"
	countCities = "SELECT count(*) FROM handbook_cities"
	allProjects = "SELECT region_name, city_name, version FROM projects ORDER BY id"
	// countWaiting counts the transactions that wait for a lock.
	countWaiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
)

// addProjects stores the projects guid(first) to guid(last) in a city of region 10.
func (s *site) addProjects(first, last, cityID int, cityName string) {
	s.Helper()
	s.exec(`INSERT INTO projects (id, developer_id, name, country_id, region_id, region_name, city_id, city_name, version)
		SELECT ('00000000-0000-4000-8000-' || lpad(i::text, 12, '0'))::uuid, '%s', 'Project ' || i, 1, 10, 'Akmola', %d, '%s', 1
		FROM generate_series(%d, %d) AS i`, guid(1), cityID, cityName, first, last)
}

// trigger runs PL/pgSQL before each row of an event such as "INSERT ON projects",
// until undo is called.
func (s *site) trigger(event, body string) (undo func()) {
	s.Helper()
	name := stacktest.Name(s.T)
	s.exec(`CREATE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN %s; RETURN NEW; END $$;
		CREATE TRIGGER %[1]s BEFORE %[3]s FOR EACH ROW EXECUTE FUNCTION %[1]s()`, name, body, event)
	return func() {
		s.exec("CREATE OR REPLACE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN coalesce(NEW, OLD); END $$", name)
	}
}

// waitAtGate is PL/pgSQL that blocks while the gate is closed.
const waitAtGate = "PERFORM pg_advisory_xact_lock_shared(1)"

func (s *site) closeGate() (open func()) {
	s.Helper()
	tx := s.begin("SELECT pg_advisory_xact_lock(1)")
	return func() { must(s.T, tx.Commit(s.Context())) }
}

func (s *site) awaitAtGate() {
	s.Helper()
	s.awaitRows(countWaiting, "1")
}

// begin opens a transaction that has run statements.
func (s *site) begin(statements string) pgx.Tx {
	s.Helper()
	tx, err := s.db.Begin(s.Context())
	must(s.T, err)
	s.Cleanup(func() { _ = tx.Rollback(context.WithoutCancel(s.Context())) })
	_, err = tx.Exec(s.Context(), statements)
	must(s.T, err)
	return tx
}

// upserted is what tests read of a project-upserted event.
type upserted struct {
	ID, Name, RegionName, CityName string
	Version                        int
}

// published waits for an empty outbox and returns all the project events.
func (s *site) published() (events []upserted) {
	s.Helper()
	s.awaitRows("SELECT count(*) FROM pinsync_outbox", "0")
	for _, r := range s.read(projects) {
		var e upserted
		must(s.T, json.Unmarshal(r.Value, &e))
		events = append(events, e)
	}
	return events
}

// clickHouse runs a statement in which {db} stands for the site's database.
func (s *site) clickHouse(statement string) string {
	s.Helper()
	result, err := s.stats.Query(s.Context(), strings.ReplaceAll(statement, "{db}", s.name))
	must(s.T, err)
	return strings.ReplaceAll(result, "\t", "|")
}

func (s *site) wantDimension(statement string, lines ...string) {
	s.Helper()
	equal(s.T, statement, s.clickHouse(statement), strings.Join(lines, "\n"))
}

const (
	developerNames  = "SELECT argMax(Name, UpsertedAt) AS name FROM {db}.dim_developer GROUP BY DeveloperId ORDER BY name"
	countDevelopers = "SELECT uniqExact(DeveloperId) FROM {db}.dim_developer"
	merge           = "OPTIMIZE TABLE {db}.dim_developer FINAL"
	stopMerges      = "SYSTEM STOP MERGES {db}.dim_developer"
	startMerges     = "SYSTEM START MERGES {db}.dim_developer"
)
