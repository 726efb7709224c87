package acceptance

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// backUp returns a function that restores the database as it is now.
func (s *site) backUp() (restore func()) {
	dump := filepath.Join(s.TempDir(), "dump")
	tool := func(name string, args ...string) ([]byte, error) {
		args = append(args, "--dbname", s.setting(postgresDSN))
		return exec.CommandContext(s.Context(), filepath.Join(stacktest.Postgres(s.T).BinDir(), name), args...).CombinedOutput()
	}
	if output, err := tool("pg_dump", "--format=custom", "--file", dump); err != nil {
		s.Fatalf("pg_dump: %v: %s", err, output)
	}
	return func() {
		s.eventually("a restore that wins its locks", func() bool {
			_, err := tool("pg_restore", "--clean", "--single-transaction", dump)
			return err == nil
		})
	}
}

func TestRestoredDatabaseCatchesUpByItself(t *testing.T) {
	t.Parallel()
	for name, restoreUnder := range map[string]func(s *site, restore func()){
		"on assignment": func(s *site, restore func()) {
			s.start().stop()
			restore()
			s.start()
		},
		"on the idle timer": func(s *site, restore func()) {
			s.start()
			s.awaitMembers(cities, 1)
			s.consume(city(9, "Stale", 0), city(9, "Stale", 0))
			restore()
		},
		"in a transaction": func(s *site, restore func()) {
			s.set("PINSYNC_CHECK_EVERY=1h")
			s.start()
			s.consume(city(9, "Stale", 0))
			restore()
			s.produce(city(9, "Stale", 0))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := handbookSite(t)
			s.addProjects(1, 1, 1, "Old")
			in := s.start()
			s.consume(city(1, "Old", 1, "MessageId", "1"), city(9, "N", 1))
			restore := s.backUp()
			s.consume(city(1, "New", 2, "MessageId", "2"), city(2, "Later", 1))
			in.stop()

			restoreUnder(s, restore)
			s.awaitRows(allCities, "1|New|2", "2|Later|1", "9|N|1")
			s.wantRows("SELECT city_name FROM projects", "New")
			s.run(0, "verify", "handbook")
		})
	}
}

func TestEmptiedDatabaseFillsAgainUnderARunningConsumer(t *testing.T) {
	s := handbookSite(t)
	in := s.start()
	s.consume(city(1, "A", 1, "MessageId", "1"), region("R", "2026-01-01T00:00:00Z"))

	s.eventually("a drop that wins its locks", func() bool {
		_, err := s.db.Exec(t.Context(), "DROP SCHEMA chessboard CASCADE")
		return err == nil
	})
	in.awaitLog("run `pinsync migrate`")
	s.run(0, "migrate")
	s.awaitRows("SELECT c.name, r.name FROM handbook_cities c, handbook_regions r", "A|R")
	equal(t, "warnings", in.logged("rewinding", "level", "from", "to"), []string{"WARN 1 0", "WARN 1 0"})
}
