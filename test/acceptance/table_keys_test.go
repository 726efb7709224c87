package acceptance

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

func TestATableWithItsOwnKeysAndNamesGetsEveryCommand(t *testing.T) {
	s := developerSite(t)
	s.declare("project")
	configure := func(more string) {
		s.set("PINSYNC_CONFIG=" + s.file(fmt.Sprintf("dimensions:\n  project: {topic: %s, dlq_topic: %[1]s_dlq, group: %[1]s%s}\n", s.topic("project"), more)))
	}
	configure("")
	s.contains(s.run(2, "migrate").Stderr, "table dim_project does not exist")
	s.clickHouse("CREATE TABLE {db}.dim_project (DeveloperId UUID, ProjectId UUID, Rev UInt32, updated_at DateTime) " +
		"ENGINE = ReplacingMergeTree(Rev) PARTITION BY toYYYYMM(updated_at) ORDER BY (DeveloperId, ProjectId)")
	s.contains(s.run(2, "migrate").Stderr, "columns: {version: COLUMN, time: COLUMN}")
	configure(", columns: {version: Rev, time: updated_at}")
	s.run(0, "migrate")

	owned := func(version, developer int) *kgo.Record {
		return record("project", guid(1), fmt.Sprintf(`{"Id":%q,"Version":%d,"DeveloperId":%q}`, guid(1), version, guid(developer)))
	}
	in := s.start()
	s.consume(owned(1, 7))
	s.consume(owned(999, 8))
	s.run(0, "verify", "project", "--strict")
	s.consume(owned(2, 9))
	in.stop()
	s.contains(s.run(0, "get", "dim_project", guid(1)).Stdout, "REV", "UPDATED_AT", guid(8))

	stored := s.run(0, "config").Stdout
	s.contains(stored, "version: Rev", "time: updated_at")
	configure(", columns: {id: DeveloperId, version: Rev, time: updated_at}")
	s.contains(s.run(2, "verify", "project").Stderr, "dimensions.project.columns.id is not set in the store")
	s.set("PINSYNC_CONFIG=" + s.file(stored))

	s.run(1, "verify", "project", "--strict")
	s.contains(s.run(1, "rebuild", "project", "--trust-log").Stdout, "keeps the highest version", "DELETE")
	s.clickHouse("DELETE FROM {db}.dim_project WHERE ProjectId = '" + guid(1) + "'")
	s.run(0, "rebuild", "project")
	s.run(0, "verify", "project", "--strict")
	s.wantDimension("SELECT DeveloperId, Rev FROM {db}.dim_project_latest", guid(9)+"|2")
}
