package acceptance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// record is a message for partition 0 of one of a site's topics.
func record(topic, key, value string, headerPairs ...string) *kgo.Record {
	r := &kgo.Record{Topic: topic, Key: []byte(key), Value: []byte(value)}
	for pair := range slices.Chunk(headerPairs, 2) {
		r.Headers = append(r.Headers, kgo.RecordHeader{Key: pair[0], Value: []byte(pair[1])})
	}
	return r
}

// city is in region 10 of country 1.
func city(id int, name string, version int, headerPairs ...string) *kgo.Record {
	return record(cities, fmt.Sprint(id),
		fmt.Sprintf(`{"Id":%d,"Name":%q,"CountryId":1,"RegionId":10,"ReplicaVersion":%d}`, id, name, version), headerPairs...)
}

// region is region 10.
func region(name, lastEventAt string, headerPairs ...string) *kgo.Record {
	return record(regions, "10", fmt.Sprintf(`{"Id":10,"Name":%q,"CountryId":1,"LastEventAt":%q}`, name, lastEventAt), headerPairs...)
}

func guid(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }

// developer has an event time that rises with its version.
func developer(n int, name string, version int, headerPairs ...string) *kgo.Record {
	return record(developers, guid(n), fmt.Sprintf(`{"Id":%q,"Name":%q,"Status":"Published","Version":%d}`, guid(n), name, version),
		append([]string{"CreatedAt", fmt.Sprintf("2026-01-01T00:00:%02dZ", version)}, headerPairs...)...)
}

func inPartition(partition int, r *kgo.Record) *kgo.Record {
	r.Partition = int32(partition)
	return r
}

// series returns the records numbered from 1 to n.
func series(n int, numbered func(int) *kgo.Record) []*kgo.Record {
	records := make([]*kgo.Record, n)
	for i := range records {
		records[i] = numbered(i + 1)
	}
	return records
}

func header(r *kgo.Record, name string) string {
	if i := slices.IndexFunc(r.Headers, func(h kgo.RecordHeader) bool { return h.Key == name }); i >= 0 {
		return string(r.Headers[i].Value)
	}
	return ""
}

func (s *site) createTopic(topic string, partitions int32, configs map[string]*string) {
	s.Helper()
	if configs == nil && strings.HasSuffix(strings.ToLower(topic), "_dlq") {
		configs = map[string]*string{"retention.ms": new("-1")}
	}
	var err error
	s.eventually("a former topic of that name to go", func() bool { // which takes a while on ZooKeeper
		_, err = s.admin.CreateTopic(s.Context(), partitions, -1, configs, s.topic(topic))
		return !errors.Is(err, kerr.TopicAlreadyExists)
	})
	must(s.T, err)
	// Hundreds of leftover partitions would slow the broker down.
	admin := s.admin
	s.Cleanup(func() { _, _ = admin.DeleteTopic(context.WithoutCancel(s.Context()), s.topic(topic)) })
	s.eventually("the topic to have leaders", func() bool {
		s.kafka.PurgeTopicsFromClient(s.topic(topic))
		ends, err := s.admin.ListEndOffsets(s.Context(), s.topic(topic))
		return err == nil && ends.Error() == nil && len(ends[s.topic(topic)]) == int(partitions)
	})
}

func (s *site) configureTopic(topic, name, value string) {
	s.Helper()
	altered, err := s.admin.AlterTopicConfigs(s.Context(), []kadm.AlterConfig{{Name: name, Value: &value}}, s.topic(topic))
	must(s.T, err)
	must(s.T, altered[0].Err)
}

func (s *site) produce(records ...*kgo.Record) {
	s.Helper()
	s.produceWith(s.kafka, records...)
}

func (s *site) produceWith(client *kgo.Client, records ...*kgo.Record) {
	s.Helper()
	copies := make([]*kgo.Record, len(records))
	for i, r := range records {
		copies[i] = new(*r)
		copies[i].Topic = s.topic(r.Topic)
	}
	must(s.T, client.ProduceSync(s.Context(), copies...).FirstErr())
}

// consume produces records and waits until their offsets are committed.
func (s *site) consume(records ...*kgo.Record) {
	s.Helper()
	s.produce(records...)
	var topics []string
	for _, r := range records {
		topics = append(topics, r.Topic)
	}
	s.awaitCommitted(slices.Compact(topics)...)
	s.awaitReconciled()
}

// awaitReconciled lets a first backlog that is stored end, or its reconciliation would mend the
// projects that a test goes on to outdate. A released schema, or a site without checks, has no such end.
func (s *site) awaitReconciled() {
	s.Helper()
	if s.db == nil || s.setting("PINSYNC_CHECK_EVERY") == "1h" {
		return
	}
	s.eventually("the projects to be reconciled", func() bool {
		var due bool
		err := s.db.QueryRow(s.Context(), `
			SELECT coalesce(bool_and(coalesce(next_offset, 0) >= end_offset), false)
			FROM pinsync_resolved_letters LEFT JOIN pinsync_positions USING (consumer_group, topic, topic_id, partition)
			WHERE consumer_group = $1 AND kind = 'start' AND NOT closed AND end_offset > source_offset`, s.group(cities)).Scan(&due)
		return err != nil || !due
	})
}

func (s *site) awaitCommitted(topics ...string) {
	s.Helper()
	for _, topic := range topics {
		s.eventually("the group to commit all of "+topic, func() bool { return s.committed(topic) == s.end(topic) })
	}
}

// committed adds up the group's offsets in a topic.
func (s *site) committed(topic string) (sum int64) {
	offsets, _ := s.admin.FetchOffsets(s.Context(), s.group(topic)) // a group that has yet to form has none
	for _, o := range offsets[s.topic(topic)] {
		sum += max(0, o.At)
	}
	return sum
}

// commit moves the offset of a group that has no member.
func (s *site) commit(topic string, offset int64) {
	s.Helper()
	offsets := kadm.Offsets{}
	offsets.AddOffset(s.topic(topic), 0, offset, -1)
	must(s.T, s.admin.CommitAllOffsets(s.Context(), s.group(topic), offsets))
}

// end adds up the end offsets of a topic.
func (s *site) end(topic string) (sum int64) {
	s.Helper()
	ends, err := s.admin.ListEndOffsets(s.Context(), s.topic(topic))
	must(s.T, err)
	ends.Each(func(o kadm.ListedOffset) { sum += o.Offset })
	return sum
}

func (s *site) deleteBefore(topic string, partition int32, offset int64) {
	s.Helper()
	offsets := kadm.Offsets{}
	offsets.AddOffset(s.topic(topic), partition, offset, -1)
	deleted, err := s.admin.DeleteRecords(s.Context(), offsets)
	must(s.T, err)
	must(s.T, deleted.Error())
}

// read returns all that a topic holds, which must have no gaps.
func (s *site) read(topic string) (records []*kgo.Record) {
	s.Helper()
	reader := s.connect(strings.Split(s.setting("PINSYNC_KAFKA_BROKERS"), ","), kgo.ConsumeTopics(s.topic(topic)))
	defer reader.Close()
	ctx, cancel := context.WithTimeout(s.Context(), stacktest.Patience)
	defer cancel()
	starts, err := s.admin.ListStartOffsets(ctx, s.topic(topic))
	must(s.T, err)
	held := s.end(topic)
	starts.Each(func(start kadm.ListedOffset) { held -= start.Offset })
	for len(records) < int(held) {
		fetches := reader.PollFetches(ctx)
		must(s.T, fetches.Err())
		records = append(records, fetches.Records()...)
	}
	return records
}

// awaitMembers waits for a stable group in which each of n members has a partition.
func (s *site) awaitMembers(topic string, n int) {
	s.Helper()
	s.eventually(fmt.Sprint("the group to have ", n, " members"), func() bool {
		groups, _ := s.admin.DescribeGroups(s.Context(), s.group(topic)) // it may not have formed yet
		group := groups[s.group(topic)]
		idle := slices.ContainsFunc(group.Members, func(m kadm.DescribedGroupMember) bool {
			assigned, ok := m.Assigned.AsConsumer()
			return !ok || len(assigned.Topics) == 0
		})
		return group.State == "Stable" && len(group.Members) == n && !idle
	})
}

// fetchesCarryTopicID is false before Kafka 3.1, where only the periodic check notices a recreated topic.
func (s *site) fetchesCarryTopicID() bool {
	brokers, err := s.admin.ApiVersions(s.Context())
	must(s.T, err)
	version, _ := brokers.Sorted()[0].KeyMaxVersion(kmsg.Fetch.Int16())
	return version >= 13
}
