package kafka_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestKeysGoWhereOtherClientsPutThem(t *testing.T) {
	for _, c := range []struct {
		key              string
		murmur2          bool
		partitions, want int32
	}{
		{"42", false, 6, 2}, {"TT0124", false, 15, 9},
		{"42", true, 6, 4}, {"TT0124", true, 15, 10},
	} {
		broker := newBroker(t, kafka.Config{Murmur2: c.murmur2})
		topic := newTopic(t, broker, kafka.TopicSpec{Partitions: c.partitions})
		must(t, errors.Join(broker.Publish(t.Context(), []event.Message{{Topic: topic, Key: []byte(c.key)}})...))
		bounds, err := broker.Bounds(t.Context(), topic)
		must(t, err)
		if got := slices.IndexFunc(bounds, func(s event.Span) bool { return s.To > 0 }); got != int(c.want) {
			t.Errorf("%+v: the key went to partition %d", c, got)
		}
	}
}

func noise(n int) []byte {
	value := make([]byte, n)
	_, _ = rand.Read(value) // never fails
	return value
}

func TestOnlyTheMessageThatIsTooLargeIsRefused(t *testing.T) {
	broker := newBroker(t, kafka.Config{})
	topic := newTopic(t, broker, kafka.TopicSpec{Partitions: 1, Configs: map[string]string{"max.message.bytes": "10000"}})
	// Even the others are too large together.
	messages := make([]event.Message, 20)
	for i := range messages {
		messages[i] = event.Message{Topic: topic, Value: noise(2000)}
	}
	const large = 7
	messages[large].Value = noise(20_000)

	for i, err := range broker.Publish(t.Context(), messages) {
		if i == large && !errors.Is(err, ports.ErrTooLarge) || i != large && err != nil {
			t.Errorf("message %d gave %v", i, err)
		}
	}
	bounds, err := broker.Bounds(t.Context(), topic)
	must(t, err)
	if stored := bounds[0].To; stored != int64(len(messages)-1) {
		t.Errorf("the topic has %d messages, want %d", stored, len(messages)-1)
	}
}

func TestTheBrokerJudgesAMessageAfterCompression(t *testing.T) {
	broker := newBroker(t, kafka.Config{})
	topic := newTopic(t, broker, kafka.TopicSpec{Partitions: 1})
	must(t, errors.Join(broker.Publish(t.Context(), []event.Message{{Topic: topic, Value: bytes.Repeat([]byte("a"), 2<<20)}})...))
}

func TestAMissingTopicIsNamedAndNotCreated(t *testing.T) {
	broker, topic := newBroker(t, kafka.Config{}), stacktest.Name(t)
	if err := broker.Publish(t.Context(), []event.Message{{Topic: topic}})[0]; !errors.Is(err, ports.ErrNoTopic) {
		t.Errorf("Publish gave %v, want ErrNoTopic", err)
	}
	if _, err := broker.Bounds(t.Context(), topic); !errors.Is(err, ports.ErrNoTopic) {
		t.Errorf("Bounds gave %v, want ErrNoTopic", err)
	}
}

func TestNoCallOutlastsABrokerThatNeverAnswers(t *testing.T) {
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close()
	broker := newBroker(t, kafka.Config{Brokers: []string{silent.Addr().String()}, Timeout: 100 * time.Millisecond})

	_, boundsErr := broker.Bounds(t.Context(), "topic")
	_, committedErr := broker.Committed(t.Context(), "group", "topic")
	_, _, readErr := broker.Read(t.Context(), event.Span{Partition: event.Partition{Topic: "topic"}, To: 1})
	publishErr := broker.Publish(t.Context(), []event.Message{{Topic: "topic"}})[0]
	for call, err := range map[string]error{"Bounds": boundsErr, "Committed": committedErr, "Read": readErr, "Publish": publishErr} {
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s gave %v, want the deadline", call, err)
		}
	}
}
