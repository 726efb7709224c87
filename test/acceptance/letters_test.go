package acceptance

import (
	"crypto/rand"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

func (s *site) letterCodes(topic string) (codes []string) {
	s.Helper()
	for _, r := range s.read(topic) {
		codes = append(codes, header(r, "x-dlq-error-code"))
	}
	return codes
}

func TestDeadLetterKeepsItsRecordSaysWhyAndLeavesNoMark(t *testing.T) {
	s := newSite(t, layout{noClickHouse: true, partitions: map[string]int32{cities: 2}})
	in := s.start()
	defect := inPartition(1, city(2, "", 1, "MessageId", "m", "custom", "kept"))
	defect.Timestamp = time.Now().Add(-time.Hour).Truncate(time.Millisecond)
	s.consume(inPartition(1, city(1, "Before", 1)), defect)

	letter := s.read(letters)[0]
	equal(t, "key and value", [][]byte{letter.Key, letter.Value}, [][]byte{defect.Key, defect.Value})
	for name, want := range map[string]string{
		"MessageId": "m", "custom": "kept", "x-dlq-reason": "Name is blank", "x-dlq-error-code": "INVALID_FIELD",
		"x-source-topic": s.topic(cities), "x-original-partition": "1", "x-original-offset": "1",
		"x-original-timestamp": defect.Timestamp.UTC().Format(time.RFC3339Nano), "x-dlq-truncated": "",
	} {
		equal(t, name, header(letter, name), want)
	}
	equal(t, "log", in.logged("dead-lettered", "level", "message_id", "kind", "id", "version"), []string{"ERROR m city 2 1"})
	equal(t, "counted", in.metric("chessboard_handbook_sync_dlq_total"), 1)

	s.consume(inPartition(1, city(2, "Mended", 1, "MessageId", "m")))
	s.wantRows(allCities, "1|Before|1", "2|Mended|1")
}

func TestOneBadEventOfAThousandCostsOnlyItself(t *testing.T) {
	s := newSite(t, layout{})
	s.exec("ALTER TABLE handbook_cities ADD CHECK (id <> 500)")
	s.clickHouse("ALTER TABLE {db}.dim_developer ADD CONSTRAINT named CHECK Name != 'Refused'")
	batches := series(2000, func(i int) *kgo.Record { return developer(i, "N", 1) })
	batches[499], batches[1499] = emptyGUID(), developer(1500, "Refused", 1)
	s.produce(append(batches, series(1000, func(i int) *kgo.Record { return city(i, "N", 1) })...)...)
	s.start()
	s.awaitCommitted(cities, developers)

	s.wantRows(countCities, "999")
	equal(t, "handbook letters", s.letterCodes(letters), []string{"STORE_REFUSED"})
	s.wantDimension(countDevelopers, "1998")
	equal(t, "developer letters", s.letterCodes(developerLetters), []string{"INVALID_FIELD", "STORE_REFUSED"})
}

func TestRefusedSnapshotGivesWayToTheOneThatItSuperseded(t *testing.T) {
	s := handbookSite(t)
	s.exec("ALTER TABLE handbook_cities ADD CHECK (name <> 'Refused')")
	s.produce(city(1, "Fine", 1), city(1, "Refused", 2), city(2, "Refused", 1), city(2, "Fine", 2))
	s.start()
	s.awaitCommitted(cities)

	s.wantRows(allCities, "1|Fine|1", "2|Fine|2")
	equal(t, "letters", s.letterCodes(letters), []string{"STORE_REFUSED"})
}

func TestTombstoneIsSkippedOtherEmptinessIsADefectAndNothingIsDeleted(t *testing.T) {
	s := newSite(t, layout{})
	in := s.start()
	for topic, stored := range map[string]*kgo.Record{cities: city(1, "Stays", 1), developers: developer(1, "Stays", 1)} {
		key := string(stored.Key)
		s.consume(stored, &kgo.Record{Topic: topic, Key: stored.Key}, record(topic, key, ""), record(topic, key, "null"), record(topic, key, "{}"))
	}

	s.wantRows(allCities, "1|Stays|1")
	s.wantDimension(developerNames, "Stays")
	for _, topic := range []string{letters, developerLetters} {
		equal(t, topic, s.letterCodes(topic), []string{"MALFORMED_VALUE", "MALFORMED_VALUE", "MISSING_FIELD"})
	}
	equal(t, "warnings", in.logged("skipped-tombstone", "level", "events"), []string{"WARN 1", "WARN 1"})
	equal(t, "counted", in.metric(outcomes, `outcome="tombstone"`), 2)
}

func TestDefectTooLargeForItsDeadLetterIsCutAndNeverReplayed(t *testing.T) {
	const limit = 100_000
	sized := map[string]*string{"max.message.bytes": new("100000")}
	s := newSite(t, layout{noClickHouse: true, configs: map[string]map[string]*string{cities: sized, letters: sized}})
	noise := make([]byte, limit-200)
	_, _ = rand.Read(noise)
	s.start()
	s.consume(record(cities, "1", `{"Id":1,"Name":"Cut","ReplicaVersion":1}`+string(noise)))
	s.consume(city(3, "After", 1))

	letter := s.read(letters)[0]
	if header(letter, "x-dlq-truncated") != "true" || len(letter.Value) >= len(noise) {
		t.Errorf("the letter has %d bytes and the headers %q", len(letter.Value), letter.Headers)
	}
	s.contains(s.run(1, "dlq", "replay", "handbook").Stdout, "the letter was cut")
	s.wantRows("SELECT id FROM handbook_cities ORDER BY id", "3")
}

func TestMissingDeadLetterTopicHoldsOnlyThePartitionThatNeedsIt(t *testing.T) {
	s := newSite(t, layout{noClickHouse: true, missing: []string{letters}})
	in := s.start()
	s.produce(city(1, "", 1), city(2, "Behind the defect", 1))
	in.awaitLog("write a dead letter")
	s.contains(strings.Join(in.logged("failed", "error"), "\n"), s.topic(letters), "pinsync topics", "--create")
	s.consume(region("Goes on", "2026-01-01T00:00:00Z"))
	equal(t, "offset", s.committed(cities), 0)

	s.run(0, "topics", "--create", "--sample=0")
	s.awaitCommitted(cities)
	s.wantRows(allCities, "2|Behind the defect|1")
	equal(t, "letters", s.letterCodes(letters), []string{"INVALID_FIELD"})
}

func TestDeadLetterTopicThatRefusesWritesHoldsTheOffset(t *testing.T) {
	s := newSite(t, layout{noPostgres: true, configs: map[string]map[string]*string{developerLetters: {"max.message.bytes": new("70")}}})
	in := s.start()
	s.produce(emptyGUID())
	in.awaitLog("write a dead letter")
	equal(t, "offset", s.committed(developers), 0)

	s.configureTopic(developerLetters, "max.message.bytes", "1000000")
	s.awaitCommitted(developers)
	equal(t, "letters", s.letterCodes(developerLetters), []string{"INVALID_FIELD"})
}
