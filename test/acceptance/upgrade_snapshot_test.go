package acceptance

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/tools/txtar"

	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// snapshotFile holds all that a release left in its three servers after a scenario.
func snapshotFile(release, scenario string) string {
	return filepath.Join("testdata", "stored", release, scenario+".txtar")
}

func readSnapshot(t *testing.T, file string) string {
	text, err := os.ReadFile(file)
	must(t, err)
	return string(text)
}

// storedRecord is a line of a snapshot's Kafka records.
type storedRecord struct {
	Topic      string
	Partition  int32 `json:",omitzero"`
	Key, Value string
	Headers    []string // names and values in turn
	UnixMilli  int64
}

// storedPartition is a line of a snapshot's Kafka partitions.
type storedPartition struct {
	Topic     string
	Partition int32 `json:",omitzero"`
	// Start is the first offset that retention has left, and Committed is the group's.
	Start, Committed int64 `json:",omitzero"`
}

// keepUnmerged, before a table's name, keeps the rows that later ones have replaced. A
// migration must get them right too.
const keepUnmerged = "SYSTEM STOP MERGES {db}."

// placeholders puts what differs between sites, the name and the topics' ids, into
// a snapshot's text, or with hide takes it out.
func (s *site) placeholders(hide bool) *strings.Replacer {
	pairs := []string{"{site}", s.name}
	for _, topic := range allTopics {
		details, err := s.admin.ListTopics(s.Context(), s.topic(topic))
		must(s.T, err)
		pairs = append(pairs, "{id of "+topic+"}", uuid.UUID(details[s.topic(topic)].ID).String())
	}
	if hide {
		slices.Reverse(pairs)
	}
	return strings.NewReplacer(pairs...)
}

// notPortable matches the lines of a dump that are for psql or for one version.
var notPortable = regexp.MustCompile(`(?m)^(--.*|\\.*|SET .*|SELECT pg_catalog.set_config.*|)\n`)

func (s *site) snapshot() *txtar.Archive {
	dump, err := exec.CommandContext(s.Context(), filepath.Join(stacktest.Postgres(s.T).BinDir(), "pg_dump"),
		"--column-inserts", "--no-owner", "--no-privileges", "--dbname", s.setting(postgresDSN)).Output()
	must(s.T, err)

	records, partitions := s.dumpKafka()
	return &txtar.Archive{Files: []txtar.File{
		{Name: "postgres", Data: notPortable.ReplaceAll(dump, nil)}, {Name: "clickhouse", Data: s.dumpClickHouse()},
		{Name: "records", Data: records}, {Name: "partitions", Data: partitions},
	}}
}

// dumpClickHouse returns a statement a line. Each part is an insert, in the order of their
// writing, since that order decides which of two rows counts.
func (s *site) dumpClickHouse() (statements []byte) {
	for table := range strings.FieldsSeq(s.clickHouse("SHOW TABLES FROM {db}")) {
		create := s.clickHouse("SELECT create_table_query FROM system.tables WHERE database = '{db}' AND name = '" + table + "' FORMAT TSVRaw")
		statements = fmt.Appendln(statements, create)
		if !strings.HasPrefix(create, "CREATE TABLE") {
			continue
		}
		s.clickHouse(keepUnmerged + table)
		if strings.HasPrefix(table, "pinsync") {
			statements = fmt.Appendln(statements, keepUnmerged+table)
		}
		parts := s.clickHouse("SELECT name FROM system.parts WHERE database = '{db}' AND table = '" + table + "' AND active AND rows > 0 ORDER BY min_block_number")
		for part := range strings.FieldsSeq(parts) {
			if rows := s.clickHouse("SELECT * FROM {db}." + table + " WHERE _part = '" + part + "' FORMAT Values"); rows != "" {
				statements = fmt.Appendf(statements, "INSERT INTO {db}.%s VALUES %s\n", table, rows)
			}
		}
	}
	return statements
}

func (s *site) dumpKafka() (records, partitions []byte) {
	for _, topic := range allTopics {
		for _, r := range s.read(topic) {
			stored := storedRecord{Topic: topic, Partition: r.Partition, Key: string(r.Key), Value: string(r.Value), UnixMilli: r.Timestamp.UnixMilli()}
			for _, h := range r.Headers {
				stored.Headers = append(stored.Headers, h.Key, string(h.Value))
			}
			records = appendJSONLine(s.T, records, stored)
		}
		starts, err := s.admin.ListStartOffsets(s.Context(), s.topic(topic))
		must(s.T, err)
		committed, err := s.admin.FetchOffsets(s.Context(), s.group(topic))
		must(s.T, err)
		for _, start := range starts.Offsets().Sorted() {
			partitions = appendJSONLine(s.T, partitions, storedPartition{
				Topic: topic, Partition: start.Partition, Start: start.At, Committed: max(0, committed[start.Topic][start.Partition].At),
			})
		}
	}
	return records, partitions
}

func appendJSONLine[T any](t *testing.T, lines []byte, value T) []byte {
	line, err := json.Marshal(value)
	must(t, err)
	return fmt.Appendf(lines, "%s\n", line)
}

func parseJSONLines[T any](t *testing.T, lines string) (values []T) {
	for line := range strings.Lines(lines) {
		var value T
		must(t, json.Unmarshal([]byte(line), &value))
		values = append(values, value)
	}
	return values
}

func sectionsOf(snapshot string) map[string]string {
	sections := map[string]string{}
	for _, file := range txtar.Parse([]byte(snapshot)).Files {
		sections[file.Name] = string(file.Data)
	}
	return sections
}

// siteFrom returns a new site that holds a snapshot, and the snapshot's sections by name.
func siteFrom(t *testing.T, snapshot string, stats *stack.ClickHouse) (*site, map[string]string) {
	t.Helper()
	l := layout{notMigrated: true, stats: stats, partitions: map[string]int32{}, configs: map[string]map[string]*string{}}
	partitions := parseJSONLines[storedPartition](t, sectionsOf(snapshot)["partitions"])
	for _, p := range partitions {
		l.partitions[p.Topic]++
	}
	// However old the snapshot gets, its records and marks must not expire.
	for _, topic := range allTopics {
		l.configs[topic] = map[string]*string{"retention.ms": new("-1")}
	}
	s := newSite(t, l)
	s.set("PINSYNC_HANDBOOK_INBOX_TTL=876000h")

	sections := sectionsOf(s.placeholders(false).Replace(snapshot))
	_, err := s.db.Exec(t.Context(), sections["postgres"], pgx.QueryExecModeSimpleProtocol)
	must(t, err)
	for statement := range strings.Lines(sections["clickhouse"]) {
		s.clickHouse(statement)
	}
	s.restoreKafka(parseJSONLines[storedRecord](t, sections["records"]), partitions)
	return s, sections
}

func (s *site) restoreKafka(records []storedRecord, partitions []storedPartition) {
	for _, p := range partitions {
		if p.Start > 0 {
			s.produceAndExpire(p.Topic, p.Partition, int(p.Start))
		}
	}
	var restored []*kgo.Record
	for _, stored := range records {
		r := record(stored.Topic, stored.Key, stored.Value, stored.Headers...)
		r.Partition = stored.Partition
		r.Timestamp = time.UnixMilli(stored.UnixMilli)
		restored = append(restored, r)
	}
	s.produce(restored...)
	for _, p := range partitions {
		if p.Committed > 0 {
			offsets := kadm.Offsets{}
			// Each release committed with its member's id as the metadata.
			offsets.Add(kadm.Offset{Topic: s.topic(p.Topic), Partition: p.Partition, At: p.Committed, LeaderEpoch: -1, Metadata: "pinsync-" + guid(1)})
			must(s.T, s.admin.CommitAllOffsets(s.Context(), s.group(p.Topic), offsets))
		}
	}
}

// produceAndExpire adds n records to a partition, and has retention remove all that it holds.
func (s *site) produceAndExpire(topic string, partition int32, n int) {
	s.produce(series(n, func(int) *kgo.Record { return inPartition(int(partition), record(topic, "", "expired")) })...)
	ends, err := s.admin.ListEndOffsets(s.Context(), s.topic(topic))
	must(s.T, err)
	s.deleteBefore(topic, partition, ends[s.topic(topic)][partition].Offset)
}
