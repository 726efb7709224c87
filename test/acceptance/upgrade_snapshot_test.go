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
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/tools/txtar"

	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// snapshots holds a file for each release, with all that its three servers held.
const snapshots = "testdata/stored"

// storedRecord is a line of a snapshot's Kafka records.
type storedRecord struct {
	Topic, Key, Value string
	Headers           []string // names and values in turn
	UnixMilli         int64
}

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

	var statements, records, offsets []byte
	for table := range strings.FieldsSeq(s.clickHouse("SHOW TABLES FROM {db}")) {
		create := s.clickHouse("SELECT create_table_query FROM system.tables WHERE database = '{db}' AND name = '" + table + "' FORMAT TSVRaw")
		if statements = fmt.Appendln(statements, create); strings.HasPrefix(create, "CREATE TABLE") {
			statements = fmt.Appendf(statements, "INSERT INTO {db}.%s VALUES %s\n", table, s.clickHouse("SELECT * FROM {db}."+table+" FORMAT Values"))
		}
	}
	for _, topic := range allTopics {
		for _, r := range s.read(topic) {
			stored := storedRecord{Topic: topic, Key: string(r.Key), Value: string(r.Value), UnixMilli: r.Timestamp.UnixMilli()}
			for _, h := range r.Headers {
				stored.Headers = append(stored.Headers, h.Key, string(h.Value))
			}
			line, err := json.Marshal(stored)
			must(s.T, err)
			records = fmt.Appendf(records, "%s\n", line)
		}
		if offset := s.committed(topic); offset > 0 {
			offsets = fmt.Appendln(offsets, topic, offset)
		}
	}
	return &txtar.Archive{Files: []txtar.File{
		{Name: "postgres", Data: notPortable.ReplaceAll(dump, nil)}, {Name: "clickhouse", Data: statements},
		{Name: "records", Data: records}, {Name: "offsets", Data: offsets},
	}}
}

// siteFrom returns a new site that holds a snapshot, and the snapshot's parts by name.
func siteFrom(t *testing.T, snapshot string, stats *stack.ClickHouse) (*site, map[string]string) {
	t.Helper()
	// However old the snapshot gets, its records and marks must not expire.
	forever := map[string]map[string]*string{}
	for _, topic := range allTopics {
		forever[topic] = map[string]*string{"retention.ms": new("-1")}
	}
	s := newSite(t, layout{notMigrated: true, configs: forever, stats: stats})
	s.set("PINSYNC_HANDBOOK_INBOX_TTL=876000h")

	text, err := os.ReadFile(snapshot)
	must(t, err)
	parts := map[string]string{}
	for _, file := range txtar.Parse([]byte(s.placeholders(false).Replace(string(text)))).Files {
		parts[file.Name] = string(file.Data)
	}
	_, err = s.db.Exec(t.Context(), parts["postgres"], pgx.QueryExecModeSimpleProtocol)
	must(t, err)
	for statement := range strings.Lines(parts["clickhouse"]) {
		s.clickHouse(statement)
	}
	var records []*kgo.Record
	for line := range strings.Lines(parts["records"]) {
		var stored storedRecord
		must(t, json.Unmarshal([]byte(line), &stored))
		r := record(stored.Topic, stored.Key, stored.Value, stored.Headers...)
		r.Timestamp = time.UnixMilli(stored.UnixMilli)
		records = append(records, r)
	}
	s.produce(records...)
	for line := range strings.Lines(parts["offsets"]) {
		var topic string
		var offset int64
		_, err := fmt.Sscan(line, &topic, &offset)
		must(t, err)
		s.commit(topic, offset)
	}
	return s, parts
}
