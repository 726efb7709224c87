package bench

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

const partitions = 6

func (l *lab) newTopic(ctx context.Context, purpose string) (string, error) {
	name := l.name(purpose)
	if _, err := l.admin.CreateTopic(ctx, partitions, -1, nil, name); err != nil {
		return "", err
	}
	return name, until(ctx, func() (bool, error) {
		ends, err := l.admin.ListEndOffsets(ctx, name)
		return err == nil && ends.Error() == nil && len(ends[name]) == partitions, nil
	})
}

// record has the headers that the platform's producers send.
func record(topic, key string, value []byte, at time.Time) *kgo.Record {
	when := at.UTC().AppendFormat(nil, "2006-01-02T15:04:05.0000000Z")
	return &kgo.Record{Topic: topic, Key: []byte(key), Value: value, Headers: []kgo.RecordHeader{
		{Key: "MessageId", Value: []byte(uuid.NewString())},
		{Key: "CreatedAt", Value: when},
		{Key: "ContractVersion", Value: []byte("1")},
	}}
}

// fill creates a topic with so many events.
func (l *lab) fill(ctx context.Context, purpose string, events int, event func(topic string, i int) *kgo.Record) (string, error) {
	topic, err := l.newTopic(ctx, purpose)
	for i := 0; i < events && err == nil; {
		var records []*kgo.Record
		for ; i < events && len(records) < 10_000; i++ {
			if records = append(records, event(topic, i)); l.wrap != nil {
				l.wrap(records[len(records)-1])
			}
		}
		err = l.kafka.ProduceSync(ctx, records...).FirstErr()
	}
	return topic, err
}

func (l *lab) awaitCommitted(ctx context.Context, group, topic string, events int) error {
	return until(ctx, func() (bool, error) {
		offsets, err := l.admin.FetchOffsets(ctx, group)
		if errors.Is(err, kerr.GroupIDNotFound) || kerr.IsRetriable(err) {
			return false, nil
		}
		var committed int64
		for _, o := range offsets[topic] {
			committed += max(o.At, 0)
		}
		return committed >= int64(events), err
	})
}

func (l *lab) countEvents(ctx context.Context, topic string) (int, error) {
	ends, err := l.admin.ListEndOffsets(ctx, topic)
	var events int64
	for _, end := range ends[topic] {
		events += max(end.Offset, 0)
	}
	return int(events), err
}

// reader starts at the beginning of a topic, in no group.
func (l *lab) reader(topic string) (*kgo.Client, error) {
	return kgo.NewClient(kgo.SeedBrokers(l.brokers()...), kgo.ConsumeTopics(topic))
}
