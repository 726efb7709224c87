package acceptance

import (
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// consumeEach has the consumer store each event in a batch of its own, and perhaps in a process of its own.
func (s *site) consumeEach(restart bool, events ...*kgo.Record) {
	s.Helper()
	in := s.start()
	for i, e := range events {
		if restart && i > 0 {
			in.stop()
			in = s.start()
		}
		s.consume(e)
	}
}

// deliveries are the ways in which a record's events can reach the consumer.
var deliveries = map[string]func(*site, []*kgo.Record){
	"in one batch": func(s *site, events []*kgo.Record) {
		s.produce(events...)
		s.start()
		s.awaitCommitted(developers)
	},
	"one by one":      func(s *site, events []*kgo.Record) { s.consumeEach(false, events...) },
	"across restarts": func(s *site, events []*kgo.Record) { s.consumeEach(true, events...) },
}

// wantWinner checks that the consumer alone stores the right row, however the events are delivered.
func wantWinner(t *testing.T, timeType, name string, version int, events ...*kgo.Record) {
	t.Helper()
	t.Parallel()
	for delivery, deliver := range deliveries {
		t.Run(delivery, func(t *testing.T) {
			s := developerSite(t)
			s.set(noAudits)
			if timeType != "" {
				s.retypeUpsertedAt(timeType)
			}
			s.clickHouse(stopMerges)
			deliver(s, events)
			s.wantDimension(developerNames, name)

			s.clickHouse(startMerges)
			s.clickHouse(merge)
			s.wantDimension("SELECT Name, SourceVersion FROM {db}.dim_developer", fmt.Sprint(name, "|", version))
			equal(t, "verdict", s.verdictOf(0, "developer"), isComplete)
		})
	}
}

// retypeUpsertedAt replaces the empty table, since ClickHouse does not alter a version column's precision.
func (s *site) retypeUpsertedAt(timeType string) {
	s.Helper()
	s.clickHouse("DROP TABLE {db}.dim_developer SYNC")
	s.clickHouse(`CREATE TABLE {db}.dim_developer (DeveloperId UUID, Name String, LegalName Nullable(String), Status LowCardinality(String),
		LogoFileId Nullable(UUID), SourceVersion Int64, UpsertedAt ` + timeType + `) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY DeveloperId`)
	s.run(0, "migrate", "--adopt")
}

func TestHigherVersionWinsOverAFastClock(t *testing.T) {
	wantWinner(t, "", "Four", 4, developerAt(1, "Fast", 2, 50), developerAt(1, "Three", 3, 3), developerAt(1, "Four", 4, 4))
}

func TestHigherVersionWinsWithinOneTick(t *testing.T) {
	within := func(name string, version int, fraction string) *kgo.Record {
		r := developer(1, name, version)
		r.Headers[0].Value = []byte("2026-01-01T00:00:00." + fraction + "Z")
		return r
	}
	wantWinner(t, "DateTime64(0)", "Three", 3, within("One", 1, "1"), within("Two", 2, "2"), within("Three", 3, "3"))
}

func TestResendWithoutATimeDoesNotBringAnOldVersionBack(t *testing.T) {
	start := time.Now().Add(-time.Minute)
	sent := func(name string, version int, after time.Duration) *kgo.Record {
		r := developer(1, name, version)
		r.Headers = nil
		r.Timestamp = start.Add(after)
		return r
	}
	wantWinner(t, "", "Two", 2, sent("One", 1, 0), sent("Two", 2, time.Second), sent("One", 1, 2*time.Second))
}
