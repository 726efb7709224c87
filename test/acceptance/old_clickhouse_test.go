package acceptance

import (
	"os"
	"strings"
	"testing"
)

func TestAnOldClickHouseGetsOneLine(t *testing.T) {
	if os.Getenv("PINSYNC_STACK_CLICKHOUSE_VERSION") != "24.5" {
		t.Skip("needs PINSYNC_STACK_CLICKHOUSE_VERSION=24.5, as in make matrix")
	}
	const line = "needs ClickHouse 24.8 or later"
	s := newSite(t, layout{noPostgres: true, notMigrated: true})
	for _, command := range []string{"migrate", "status", "verify developer", "rebuild developer", "dlq list developer", "get developer " + guid(1)} {
		complaint := s.run(2, strings.Fields(command)...).Stderr
		s.contains(complaint, line, "24.5.")
		equal(t, "lines from "+command, strings.Count(complaint, "\n"), 1)
	}
	s.start().awaitLog(line)
}
