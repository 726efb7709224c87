package acceptance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/test/process"
)

// shell returns the site as a shell with more settings sees it. An empty value unsets a variable.
func (s *site) shell(settings ...string) *site {
	other := *s
	other.settings = slices.Concat(s.settings, settings)
	return &other
}

func printed(result process.Result) string { return result.Stdout + result.Stderr }

// contents returns every table's rows, each topic's end and the groups' offsets.
func (s *site) contents() map[string]string {
	s.Helper()
	all := map[string]string{}
	if s.db != nil {
		for table := range strings.FieldsSeq(s.query(`SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
			WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`)) {
			all["PostgreSQL "+table] = s.query("SELECT t::text FROM " + table + " AS t ORDER BY 1")
		}
	}
	if s.stats != nil {
		for line := range strings.Lines(s.clickHouse("SELECT name, comment FROM system.tables WHERE database = '{db}' AND engine LIKE '%MergeTree'")) {
			table, _, _ := strings.Cut(line, "|")
			all["ClickHouse "+strings.TrimSpace(line)] = s.clickHouse("SELECT toString(tuple(*)) AS row FROM {db}." + table + " FINAL ORDER BY row")
		}
	}
	for _, topic := range allTopics {
		if strings.HasPrefix(topic, developers) && s.stats != nil || !strings.HasPrefix(topic, developers) && s.db != nil {
			all["Kafka "+topic] = fmt.Sprintf("end %d, committed %d", s.end(topic), s.committed(topic))
		}
	}
	return all
}
