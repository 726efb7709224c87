package porttest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

func messageFieldsAreKept(ctx context.Context, t *testing.T, f BrokerFixture) {
	topic, at := f.NewTopic(1), time.Now().Add(-time.Hour).Truncate(time.Millisecond)
	headers := []event.Header{{Name: "b", Value: []byte("1")}, {Name: "a", Value: []byte{0, 0xff}}, {Name: "b", Value: []byte("2")}}
	want := []event.Message{
		{Topic: topic, Timestamp: at, Key: []byte{0, 0xff}, Value: []byte(awkwardText), Headers: headers},
		{Topic: topic, Timestamp: at, Key: []byte("tombstone")},
		{Topic: topic, Timestamp: at, Key: []byte("empty"), Value: []byte{}},
		{Topic: topic, Value: []byte("no key and no timestamp")},
	}
	f.send(ctx, t, want...)

	m := f.join(ctx, t, nil, topic)
	m.receive(ctx, t, len(want))
	for how, got := range map[string][]event.Message{"Read": f.read(ctx, t, f.bounds(ctx, t, topic)...), "Poll": m.messages} {
		if len(got) != len(want) {
			t.Fatalf("%s gave %d messages, want %d", how, len(got), len(want))
		}
		wantRecent(t, "a Timestamp that was left zero", got[3].Timestamp)
		want[1].Offset, want[2].Offset, want[3].Offset, want[3].Timestamp = 1, 2, 3, got[3].Timestamp
		equal(t, "messages from "+how, want, got)
		if got[1].Value != nil || got[2].Value == nil {
			t.Errorf("%s gave %#v for a tombstone and %#v for an empty value, want only the first nil", how, got[1].Value, got[2].Value)
		}
	}
}

func keysKeepOrder(ctx context.Context, t *testing.T, f BrokerFixture) {
	topic := f.NewTopic(3)
	var messages []event.Message
	want := map[string]string{}
	for i := range 4 * spread {
		key, value := fmt.Sprint("key-", i%spread), fmt.Sprint(i, " ")
		messages = append(messages, event.Message{Topic: topic, Key: []byte(key), Value: []byte(value)})
		want[key] += value
	}
	f.send(ctx, t, messages[:2*spread]...)
	f.send(ctx, t, messages[2*spread:]...)

	bounds := f.bounds(ctx, t, topic)
	equal(t, "the number of partitions in Bounds", 3, len(bounds))
	got := map[string]string{}
	for i, span := range bounds {
		equal(t, "a partition's place in Bounds", i, int(span.Partition.Index))
		if span.Partition.Topic != topic || span.Partition.TopicID == uuid.Nil || span.From != 0 || span.To == 0 {
			t.Errorf("Bounds gave %+v, want the topic's name and id, and some messages from offset 0", span)
		}
		own := map[string]string{}
		for _, m := range f.read(ctx, t, span) {
			own[string(m.Key)] += string(m.Value)
			got[string(m.Key)] = own[string(m.Key)]
		}
	}
	equal(t, "the values of each key within one partition", want, got)
}

func tooLargeFailsAlone(ctx context.Context, t *testing.T, f BrokerFixture) {
	topic := f.NewTopic(1)
	incompressible := make([]byte, 2<<20)
	_, err := rand.NewChaCha8([32]byte{}).Read(incompressible)
	must(t, "making a value", err)

	errs := f.Broker.Publish(ctx, []event.Message{
		{Topic: topic, Value: []byte("before ")}, {Topic: topic, Value: incompressible}, {Topic: topic, Value: []byte("after")},
	})
	if len(errs) != 3 {
		t.Fatalf("Publish returned %d errors for 3 messages", len(errs))
	}
	must(t, "Publish of the message before", errs[0])
	wantError(t, "Publish of 2 MiB", errs[1], ports.ErrTooLarge)
	must(t, "Publish of the message after", errs[2])

	var stored []byte
	for _, m := range f.read(ctx, t, f.bounds(ctx, t, topic)...) {
		stored = append(stored, m.Value[:min(len(m.Value), 10)]...)
	}
	equal(t, "stored values", "before after", string(stored))
}

func missingTopicIsReported(ctx context.Context, t *testing.T, f BrokerFixture) {
	_, err := f.Broker.Bounds(ctx, f.NewTopic(1)+"-missing")
	wantError(t, "Bounds", err, ports.ErrNoTopic)
}

func readKeepsWithinSpan(ctx context.Context, t *testing.T, f BrokerFixture) {
	topic := f.NewTopic(1)
	span := f.bounds(ctx, t, topic)[0]
	equal(t, "Bounds of an empty partition", event.Span{Partition: span.Partition}, span)

	f.publish(ctx, t, topic, 10)
	equal(t, "Bounds", []event.Span{{Partition: span.Partition, To: 10}}, f.bounds(ctx, t, topic))
	span.From, span.To = 6, 9
	equal(t, "offsets read from 6 to 9", []int64{6, 7, 8}, offsetsOf(f.read(ctx, t, span)))
	span.From, span.To = 1, 3
	equal(t, "offsets then read from 1 to 3", []int64{1, 2}, offsetsOf(f.read(ctx, t, span)))
}

func retentionIsReported(ctx context.Context, t *testing.T, f BrokerFixture) {
	topic := f.NewTopic(1)
	retention, err := f.Broker.Retention(ctx, topic)
	must(t, "Retention", err)
	equal(t, "whether a new topic is compacted", false, retention.Compacted)
	_, err = f.Broker.Retention(ctx, topic+"-missing")
	equal(t, "whether the error of a missing topic is ErrNoTopic", true, errors.Is(err, ports.ErrNoTopic))
}
