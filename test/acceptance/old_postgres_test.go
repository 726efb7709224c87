package acceptance

import (
	"os"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestAnOldPostgresGetsOneLine(t *testing.T) {
	if os.Getenv("PINSYNC_STACK_POSTGRES_VERSION") != "11" {
		t.Skip("needs PINSYNC_STACK_POSTGRES_VERSION=11, as in make matrix")
	}
	const line = "needs PostgreSQL 12 or later; this is 11."
	s := newSite(t, layout{noPostgres: true, noClickHouse: true, notMigrated: true})
	for _, topic := range allTopics {
		if !strings.HasPrefix(topic, developers) {
			s.createTopic(topic, 1, nil)
		}
	}
	s.set(postgresDSN + "=" + stacktest.Postgres(t).DSN("postgres"))
	for _, command := range []string{"migrate", "status", "verify handbook", "rebuild handbook", "dlq list handbook", "get city 1"} {
		complaint := s.run(2, strings.Fields(command)...).Stderr
		t.Log(complaint)
		s.contains(complaint, line)
		equal(t, "lines from "+command, strings.Count(complaint, "\n"), 1)
	}
	s.start().awaitLog(line)
}
