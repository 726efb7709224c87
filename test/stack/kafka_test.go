package stack_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestKafkaKeepsTransactionsAcrossRestarts(t *testing.T) {
	server := startOwn(t, stack.StartKafka, stack.Options{})
	topic := createTopic(t, server, nil)
	producer := connect(t, server, kgo.TransactionalID(topic), kgo.DefaultProduceTopic(topic))
	check(t, producer.BeginTransaction())
	check(t, producer.ProduceSync(t.Context(), kgo.StringRecord("kept")).FirstErr())
	check(t, producer.EndTransaction(t.Context(), kgo.TryCommit))
	producer.Close()

	checkRestarts(t, server, server.Brokers()[0], func(t *testing.T) {
		first := firstRecord(t, server, topic, kgo.ConsumerGroup(stacktest.Name(t)), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
		if string(first.Value) != "kept" {
			t.Errorf("first record = %q, want kept", first.Value)
		}
		if hasFake := server.Fake() != nil; hasFake != (server.Kind() == stack.Kfake) {
			t.Errorf("Fake() = %v on %s", server.Fake(), server.Kind())
		}
	})
}

func TestKafkaCreatesNoTopicByItself(t *testing.T) {
	producer := connect(t, stacktest.Kafka(t), kgo.AllowAutoTopicCreation(), kgo.UnknownTopicRetries(0))
	err := producer.ProduceSync(t.Context(), &kgo.Record{Topic: stacktest.Name(t)}).FirstErr()
	if !errors.Is(err, kerr.UnknownTopicOrPartition) {
		t.Errorf("error = %v, want an unknown topic", err)
	}
}

func TestKafkaCompactsWithinSeconds(t *testing.T) {
	server := stacktest.Kafka(t)
	topic := createTopic(t, server, map[string]*string{
		"cleanup.policy": new("compact"), "segment.ms": new("100"), "min.cleanable.dirty.ratio": new("0"),
	})
	producer := connect(t, server, kgo.DefaultProduceTopic(topic))

	stacktest.Eventually(t, "the first record to be compacted away", func() bool {
		// Only a write rolls a segment, and only rolled segments are cleaned.
		check(t, producer.ProduceSync(t.Context(), kgo.KeyStringRecord("key", "value")).FirstErr())
		if fake := server.Fake(); fake != nil {
			fake.Compact()
		}
		return firstRecord(t, server, topic).Offset > 0
	})
}

func TestApacheKafkaAdvertisesTheProxy(t *testing.T) {
	if os.Getenv("PINSYNC_STACK_KAFKA") != string(stack.ApacheKafka) {
		t.Skip("set PINSYNC_STACK_KAFKA=apache to run")
	}
	proxy, err := stack.FreeAddr()
	check(t, err)
	server := startOwn(t, stack.StartKafka, stack.Options{KafkaProxyAddr: proxy})

	for listener, want := range map[string]string{server.ProxiedAddr(): proxy, server.Brokers()[0]: server.Brokers()[0]} {
		seed := connect(t, server, kgo.SeedBrokers(listener)).SeedBrokers()[0]
		metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(t.Context(), seed)
		check(t, err)
		if got := fmt.Sprintf("%s:%d", metadata.Brokers[0].Host, metadata.Brokers[0].Port); got != want {
			t.Errorf("%s advertises %s, want %s", listener, got, want)
		}
	}
}

func connect(t *testing.T, server *stack.Kafka, opts ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(slices.Insert(opts, 0, kgo.SeedBrokers(server.Brokers()...))...)
	check(t, err)
	t.Cleanup(client.Close)
	return client
}

func createTopic(t *testing.T, server *stack.Kafka, configs map[string]*string) string {
	t.Helper()
	topic := stacktest.Name(t)
	_, err := kadm.NewClient(connect(t, server)).CreateTopic(t.Context(), 1, 1, configs, topic)
	check(t, err)
	return topic
}

func firstRecord(t *testing.T, server *stack.Kafka, topic string, opts ...kgo.Opt) *kgo.Record {
	t.Helper()
	consumer := connect(t, server, append(opts, kgo.ConsumeTopics(topic), kgo.FetchMaxWait(100*time.Millisecond))...)
	defer consumer.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	fetches := consumer.PollRecords(ctx, 1)
	check(t, fetches.Err())
	return fetches.Records()[0]
}
