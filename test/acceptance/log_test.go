package acceptance

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestOffsetBeforeTheLogsStartReadsWhatIsLeftAndLogsTheGap(t *testing.T) {
	s := newSite(t, layout{})
	both := func(first, last int) (records []*kgo.Record) {
		for i := first; i <= last; i++ {
			records = append(records, city(i, "N", 1), developer(i, "N", 1))
		}
		return records
	}
	in := s.start()
	s.consume(both(1, 10)...)
	in.stop()
	s.produce(both(11, 80)...)
	s.deleteBefore(cities, 0, 50)
	s.deleteBefore(developers, 0, 50)

	in = s.start()
	s.awaitCommitted(cities, developers)
	s.wantRows("SELECT count(*), min(id) FROM handbook_cities WHERE id > 10", "30|51")
	s.wantDimension(countDevelopers, "40")
	equal(t, "warnings", in.logged("offset out of range: the broker no longer has what followed it", "level", "offset", "resumed_at"),
		[]string{"WARN 10 50", "WARN 10 50"})
}

func TestRecreatedTopicIsReadFromItsStart(t *testing.T) {
	s := handbookSite(t)
	s.start()
	s.consume(city(1, "A", 1), city(2, "A", 1), city(3, "A", 1))
	_, err := s.admin.DeleteTopic(t.Context(), s.topic(cities))
	must(t, err)
	s.createTopic(cities, 1, nil)

	s.produce(series(5, func(i int) *kgo.Record { return city(i, "B", 2) })...)
	s.awaitRows(countCities+" WHERE name = 'B'", "5")
}

func (s *site) transaction(end kgo.TransactionEndTry, records ...*kgo.Record) {
	s.Helper()
	client := s.connect(strings.Split(s.setting("PINSYNC_KAFKA_BROKERS"), ","), kgo.TransactionalID(stacktest.Name(s.T)))
	must(s.T, client.BeginTransaction())
	before := s.end(records[0].Topic)
	s.produceWith(client, records...)
	must(s.T, client.EndTransaction(s.Context(), end))
	s.eventually("the transaction's marker", func() bool { return s.end(records[0].Topic) > before+int64(len(records)) })
	client.Close()
}

// compactToFewOffsets leaves partition 0 with the offsets 3, 90 and 500, and a tail.
func (s *site) compactToFewOffsets(topic string, snapshot func(id, version int) *kgo.Record) {
	s.produce(series(501, func(n int) *kgo.Record {
		id := 3
		if n <= 4 {
			id = 1
		} else if n <= 91 {
			id = 2
		}
		return snapshot(id, n)
	})...)
	s.eventually("compaction", func() bool {
		s.produce(snapshot(4, 1)) // only a write rolls a segment, and only rolled segments are cleaned
		if fake := stacktest.Kafka(s.T).Fake(); fake != nil {
			fake.Compact()
		}
		reader := s.connect(stacktest.Kafka(s.T).Brokers(), kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{s.topic(topic): {0: kgo.NewOffset().AtStart()}}))
		defer reader.Close()
		first := reader.PollRecords(s.Context(), 3).Records()
		return len(first) == 3 && first[0].Offset == 3 && first[1].Offset == 90 && first[2].Offset == 500
	})
}

func TestEveryCommandFinishesOnPartitionsWithoutALastMessage(t *testing.T) {
	compacted := map[string]*string{"cleanup.policy": new("compact,delete"), "segment.ms": new("100"), "min.cleanable.dirty.ratio": new("0")}
	s := newSite(t, layout{
		partitions: map[string]int32{cities: 5, developers: 5, letters: 2, developerLetters: 2},
		configs:    map[string]map[string]*string{cities: compacted, developers: compacted},
	})
	for topic, snapshot := range map[string]func(id, version int) *kgo.Record{
		cities: func(id, version int) *kgo.Record { return city(id, "N", version) },
		developers: func(id, version int) *kgo.Record {
			r := developer(id, "N", version)
			r.Headers = nil
			return r
		},
	} {
		s.compactToFewOffsets(topic, snapshot)
		s.transaction(kgo.TryCommit, inPartition(1, snapshot(5, 1)))
		s.transaction(kgo.TryAbort, inPartition(2, snapshot(6, 1)))
		s.produce(inPartition(3, snapshot(7, 1)))
		s.deleteBefore(topic, 3, 1) // and partition 4 stays empty
	}
	for _, topic := range []string{letters, developerLetters} {
		s.transaction(kgo.TryAbort, record(topic, "aborted", "{}"))
	}

	in := s.start()
	in.awaitReady()
	s.wantRows("SELECT id FROM handbook_cities ORDER BY id", "1", "2", "3", "4", "5")
	s.wantDimension(countDevelopers, "5")
	s.awaitNoLag()
	for _, stream := range []string{"handbook", "developer"} {
		equal(t, stream+" rows verified", runJSON[audit](s, 0, "verify", stream).Rows, 5)
		equal(t, stream+" rows repaired", runJSON[audit](s, 0, "rebuild", stream).RepairedRows, 0)
		equal(t, stream+" replay", runJSON[replayed](s, 0, "dlq", "replay", stream), replayed{})
	}
	in.awaitMetric(0, "chessboard_handbook_sync_lag_seconds")
	in.awaitMetric(0, "dev_stats_dim_ingest_lag_seconds")
}
