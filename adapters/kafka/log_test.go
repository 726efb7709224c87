package kafka_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func publish(t *testing.T, broker *kafka.Broker, topic string, count int) {
	t.Helper()
	must(t, errors.Join(broker.Publish(t.Context(), slices.Repeat([]event.Message{{Topic: topic}}, count))...))
}

func subscribe(t *testing.T, broker *kafka.Broker, topic string) ports.Consumer {
	t.Helper()
	consumer, err := broker.Subscribe(t.Context(), ports.Subscription{Group: topic, Topics: []string{topic}})
	must(t, err)
	t.Cleanup(func() { must(t, consumer.Close(context.WithoutCancel(t.Context()))) })
	return consumer
}

func TestABusyPartitionHasNoOpenTransaction(t *testing.T) {
	broker := newBroker(t, kafka.Config{})
	topic := newTopic(t, broker, kafka.TopicSpec{Partitions: 1})
	ctx, stop := context.WithCancel(t.Context())
	var producer sync.WaitGroup
	defer producer.Wait()
	defer stop()
	producer.Go(func() {
		for ctx.Err() == nil {
			broker.Publish(ctx, []event.Message{{Topic: topic}})
		}
	})
	for range 100 {
		if open, err := broker.OpenTransactions(ctx, topic); err != nil || len(open) > 0 {
			t.Fatalf("got %+v, %v; want none", open, err)
		}
	}
}

func TestMembersOfAGroupWithTheNewProtocolAreListed(t *testing.T) {
	t.Parallel()
	broker := newBroker(t, kafka.Config{})
	topic := newTopic(t, broker, kafka.TopicSpec{Partitions: 2})
	newClient(t, kgo.ClientID("billing"), kgo.ConsumerGroup(topic), kgo.ConsumeTopics(topic), kgo.ServerSideBalancer())
	stacktest.Eventually(t, "a foreign member with both partitions", func() bool {
		members, err := broker.Members(t.Context(), topic)
		return err == nil && len(members) == 1 && members[0].Foreign && members[0].Partitions == 2
	})
}

func TestMessagesInTheClientsBufferAreNotRemoved(t *testing.T) {
	t.Parallel()
	broker := newBroker(t, kafka.Config{})
	const count = 30
	topic := newTopic(t, broker, kafka.TopicSpec{Partitions: 1})
	publish(t, broker, topic, count)
	ctx, cancel := context.WithTimeout(t.Context(), stacktest.Patience)
	defer cancel()
	consumer := subscribe(t, broker, topic)

	// A slow store: the consumer learns of the new start long before its buffer is empty.
	pace := time.NewTicker(100 * time.Millisecond)
	defer pace.Stop()
	for offset := range int64(count) {
		deliveries, err := consumer.Poll(ctx, 1)
		must(t, err)
		if d := deliveries[0]; len(deliveries) != 1 || d.Removed != 0 || len(d.Messages) != 1 || d.Messages[0].Offset != offset {
			t.Fatalf("got %+v, want only the message at %d", deliveries, offset)
		}
		if offset == 0 {
			expire(t, topic, 0, count)
		}
		<-pace.C
	}
}
