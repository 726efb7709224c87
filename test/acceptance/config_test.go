package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

// enveloped moves a record's event, id and time into an envelope.
func enveloped(id string, r *kgo.Record) *kgo.Record {
	return record(r.Topic, string(r.Key), fmt.Sprintf(`{"messageId":%q,"sentTime":"2026-01-01T00:00:00Z","host":"a","message":%s}`, id, r.Value))
}

func TestLettersThatDiedOfAWrongFormatAreReplayedOnceTheFileIsRight(t *testing.T) {
	s := newSite(t, layout{})
	in := s.start()
	numbered := record(developers, guid(1), fmt.Sprintf(`{"Id":%q,"Name":"Numbered","Status":1,"Version":1}`, guid(1)))
	s.consume(enveloped("a", city(1, "One", 1)), enveloped("b", city(2, "Two", 1)), enveloped("c", numbered))
	in.stop()
	s.contains(s.run(0, "dlq", "list", "handbook").Stdout, "`payload: $.message`")
	s.run(1, "verify", "handbook", "--strict")

	s.set("PINSYNC_CONFIG=" + s.file("format: {payload: $.message}"))
	s.contains(s.run(1, "topics").Stdout, "add `enums` under dimensions.developer")

	s.set("PINSYNC_CONFIG=" + s.file("format: {payload: $.message}\ndimensions: {developer: {enums: {Status: {1: Published}}}}"))
	s.run(0, "migrate", "--reconfigure")
	for stream, n := range map[string]int{"handbook": 2, "developer": 1} {
		equal(t, stream, runJSON[replayed](s, 0, "dlq", "replay", stream), replayed{Applied: n, Resolved: n})
		s.run(0, "verify", stream, "--strict")
	}
	s.start()
	s.consume(enveloped("d", city(2, "Renamed", 2)))
	s.wantRows(allCities, "1|One|1", "2|Renamed|2")
	s.wantDimension("SELECT Status FROM {db}.dim_developer", "Published")
}

func TestOutboxWritesItsOwnFormat(t *testing.T) {
	s := handbookSite(t)
	s.set("PINSYNC_CONFIG=" + s.file("format: {payload: $.in}\noutbox: {format: {payload: $.out, metadata: {MessageId: $.id}}}"))
	s.enqueue(1, 1, `{"A":1}`)
	s.start("outbox")
	s.awaitRows("SELECT count(*) FROM pinsync_outbox", "0")
	sent := s.read(projects)[0]
	s.contains(string(sent.Value), `"out":{"A":`, `"id":"`)
	equal(t, "the header that moved", header(sent, "MessageId"), "")
}

func TestTopicsWithNoDatabaseLeadsFromAllDefectsToNoneByItsOwnLines(t *testing.T) {
	s := newSite(t, layout{notMigrated: true})
	s.set(postgresDSN+"=", clickHouseDSN+"=")
	nested := record(cities, "1", `{"Id":1,"Name":"One","Region":{"Id":10},"Mayor":"M","ReplicaVersion":1}`)
	s.produce(enveloped("a", nested), enveloped("b", region("R", "2026-01-01T00:00:00Z")), enveloped("c", developer(1, "D", 1)))

	before := s.run(1, "topics").Stdout
	s.contains(before, "1 like "+s.topic(cities)+":0:0", "\nformat:\n  payload: $.message\n", "MessageId: $.messageId")
	lines := before[strings.Index(before, "\n# ")+1:]
	type report struct {
		Config        string
		Stored        map[string]any
		UnseenFields  []string       `json:"unseen_fields"`
		IgnoredFields []string       `json:"ignored_fields"`
		TimeSources   map[string]int `json:"time_sources"`
	}
	_, withoutTitle, _ := strings.Cut(lines, "\n")
	equal(t, "the lines in JSON", runJSON[[]report](s, 1, "topics")[2].Config, withoutTitle)

	s.set("PINSYNC_CONFIG=" + s.file(lines))
	after := s.run(0, "topics").Stdout
	s.contains(after, `"RegionId":10`, `{"DeveloperId":"`+guid(1)+`","Name":"D"`, "never seen:")
	equal(t, "more advice", strings.Contains(after, "\n# "), false)
	equal(t, "cities", runJSON[[]report](s, 0, "topics")[2], report{
		Stored:       map[string]any{"Id": 1.0, "Name": "One", "IsArchived": false, "ReplicaVersion": 1.0, "RegionId": 10.0},
		UnseenFields: []string{"IsArchived", "CountryId"}, IgnoredFields: []string{"$.host", "$.message.Mayor"},
		TimeSources: map[string]int{"$.sentTime": 1},
	})
}

func TestLettersWithOnlyTheSourcesFourHeadersAreListedAndReplayed(t *testing.T) {
	s := handbookSite(t)
	for id := 1; id <= 2; id++ { // one offset, as of two partitions
		letter := city(id, "Theirs", 1, "x-dlq-reason", "timed out", "x-dlq-error-code", "TIMEOUT", "x-source-topic", s.topic(cities), "x-original-offset", "7")
		letter.Topic = letters
		s.produce(letter)
	}
	second := s.topic(letters) + ":0:1"
	s.contains(s.run(0, "dlq", "list", "handbook").Stdout, s.topic(letters)+":0:0", second, "timed out (from "+s.topic(cities)+", offset 7)")

	equal(t, "by its id", runJSON[replayed](s, 0, "dlq", "replay", "handbook", "--id", second), replayed{Applied: 1, Resolved: 1})
	s.wantRows(allCities, "2|Theirs|1")
	equal(t, "the rest", runJSON[replayed](s, 0, "dlq", "replay", "handbook"), replayed{Applied: 1, Resolved: 1})
	equal(t, "letters", s.countLetters("handbook"), 0)
}
