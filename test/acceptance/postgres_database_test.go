package acceptance

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestTwoCitiesThatShareAMessageIDAreBothStored(t *testing.T) {
	s := handbookSite(t)
	s.produce(city(1, "First", 1, "MessageId", "shared"), city(2, "Same batch", 1, "MessageId", "shared"))
	s.start("handbook")
	s.awaitCommitted(cities)
	s.consume(city(3, "Next batch", 1, "MessageId", "shared"))
	s.wantRows(allCities, "1|First|1", "2|Same batch|1", "3|Next batch|1")

	s.consume(city(1, "Newer", 2, "MessageId", "shared"), city(3, "Newer", 2, "MessageId", "shared"))
	s.wantRows(allCities, "1|Newer|2", "2|Same batch|1", "3|Newer|2")
	s.run(0, "verify", "handbook")
}

func TestRelaySendsNothingThatItCannotDelete(t *testing.T) {
	for name, restriction := range map[string]struct{ impose, lift string }{
		"read-only": {"ALTER ROLE %s SET default_transaction_read_only = on", "ALTER ROLE %s RESET ALL"},
		"no right":  {"REVOKE DELETE ON pinsync_outbox FROM %s", "GRANT DELETE ON pinsync_outbox TO %s"},
	} {
		t.Run(name, func(t *testing.T) {
			s := handbookSite(t)
			role := s.connectAsNewRole()
			s.exec(restriction.impose, role)
			in := s.start("outbox")
			in.awaitRetries() // the outbox is still empty
			in.awaitMetric(0, "pinsync_dependency_up", `dependency="store"`)

			s.enqueue(1, 1, "{}")
			in.awaitRetries()
			equal(t, "records sent", s.end(projects), 0)
			equal(t, "backlog in status", s.status().Outbox.Backlog, 1)

			s.exec(restriction.lift, role)
			s.exec("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '%s'", role)
			equal(t, "records sent afterwards", len(s.published()), 1)
			in.awaitMetric(1, "pinsync_dependency_up", `dependency="store"`)
		})
	}
}

// connectAsNewRole has later commands use a role with every right to the tables.
func (s *site) connectAsNewRole() (role string) {
	role = stacktest.Name(s.T)
	s.exec("CREATE ROLE %s LOGIN PASSWORD '%[1]s'; GRANT USAGE ON SCHEMA chessboard TO %[1]s; GRANT ALL ON ALL TABLES IN SCHEMA chessboard TO %[1]s", role)
	s.Cleanup(func() {
		_, err := s.db.Exec(context.WithoutCancel(s.Context()), fmt.Sprintf("DROP OWNED BY %s; DROP ROLE %[1]s", role))
		must(s.T, err)
	})
	dsn, err := url.Parse(s.setting(postgresDSN))
	must(s.T, err)
	dsn.User = url.UserPassword(role, role)
	s.set(postgresDSN + "=" + dsn.String())
	return role
}

func TestMigrateNamesAColumnThatWasChanged(t *testing.T) {
	s := handbookSite(t)
	s.exec("ALTER TABLE handbook_cities ADD note text")
	for _, c := range []struct{ change, undo, want string }{
		{"handbook_cities RENAME name TO title", "handbook_cities RENAME title TO name", "column handbook_cities.name (text) is missing"},
		{"pinsync_outbox DROP last_error", "pinsync_outbox ADD last_error text", "column pinsync_outbox.last_error (text) is missing"},
		{"projects ALTER city_id TYPE integer", "projects ALTER city_id TYPE bigint", "column projects.city_id is integer, not bigint"},
		{
			"handbook_regions ALTER last_event_at TYPE timestamptz(0)", "handbook_regions ALTER last_event_at TYPE timestamptz",
			"column handbook_regions.last_event_at is timestamp(0) with time zone",
		},
		{"pinsync_positions RENAME TO offsets", "offsets RENAME TO pinsync_positions", ": table pinsync_positions is missing;"},
	} {
		s.exec("ALTER TABLE %s", c.change)
		result := s.run(2, "migrate")
		s.contains(result.Stderr, c.want)
		equal(t, "output", result.Stdout, "")
		s.exec("ALTER TABLE %s", c.undo)
	}
	result := s.run(0, "migrate")
	s.contains(result.Stdout, "up to date")
	equal(t, "warnings", result.Stderr, "")
}

// siteInEncoding returns a site whose database is empty.
func siteInEncoding(t *testing.T, encoding string) *site {
	t.Helper()
	s := newSite(t, layout{noClickHouse: true, notMigrated: true})
	server, name := stacktest.Postgres(t), stacktest.Name(t)
	s.exec("CREATE DATABASE %s TEMPLATE template0 ENCODING '%s' LC_COLLATE 'C' LC_CTYPE 'C'", name, encoding)
	t.Cleanup(func() { must(t, server.DropDatabase(context.WithoutCancel(t.Context()), name)) })
	s.set(postgresDSN + "=" + server.DSN(name))
	var err error
	s.db, err = pgxpool.New(t.Context(), server.DSN(name)+"&search_path=chessboard&client_encoding=UTF8")
	must(t, err)
	t.Cleanup(s.db.Close)
	return s
}

func TestMigrateRefusesANewDatabaseInWIN1251AndWarnsOfAnOldOne(t *testing.T) {
	s := siteInEncoding(t, "WIN1251")
	s.contains(s.run(2, "migrate").Stderr, "WIN1251", "UTF8")
	s.wantRows("SELECT nspname FROM pg_namespace WHERE nspname = 'chessboard'")

	s.exec("%s", s.run(0, "migrate", "--print").Stdout)
	result := s.run(0, "migrate")
	s.contains(result.Stdout, "up to date")
	s.contains(result.Stderr, "warning", "WIN1251", "dead letter")
	equal(t, "lines of warning", strings.Count(result.Stderr, "\n"), 1)
}

func TestSQLASCIIIsWarnedOfAndKeepsNamesWhole(t *testing.T) {
	s := siteInEncoding(t, "SQL_ASCII")
	s.contains(s.run(0, "migrate").Stderr, "warning", "SQL_ASCII")
	s.start("handbook")
	s.consume(city(1, "Орёл ₽", 1))
	s.wantRows(allCities, "1|Орёл ₽|1")
	s.run(0, "verify", "handbook")
}
