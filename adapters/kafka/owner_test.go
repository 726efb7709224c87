package kafka_test

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

var foreign = definition.Owner{Foreign: true}

// newOldConsumer joins the topic's group with librdkafka's assignors, and reads and commits count messages.
func newOldConsumer(t *testing.T, topic string, count int, opts ...kgo.Opt) *kgo.Client {
	t.Helper()
	client := newClient(t, append(opts, kgo.ConsumerGroup(topic), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit(),
		kgo.Balancers(kgo.RangeBalancer(), kgo.RoundRobinBalancer()))...)
	readAndCommit(t, client, count)
	return client
}

func readAndCommit(t *testing.T, client *kgo.Client, count int) {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	for count > 0 {
		fetches := client.PollFetches(ctx)
		must(t, fetches.Err())
		count -= fetches.NumRecords()
	}
	must(t, client.CommitUncommittedOffsets(t.Context()))
}

func wantCommitters(t *testing.T, broker *kafka.Broker, group string, want ...definition.Owner) {
	t.Helper()
	got, err := broker.Committers(t.Context(), group)
	must(t, err)
	if !slices.Equal(got, want) {
		t.Errorf("the committers are %+v, want %+v", got, want)
	}
}

func TestAnotherProgramIsForeignRunningAndStopped(t *testing.T) {
	t.Parallel()
	broker := newBroker(t, kafka.Config{})
	topic := newTopic(t, broker, kafka.TopicSpec{Partitions: 1})
	publish(t, broker, topic, 2)
	old := newOldConsumer(t, topic, 2, kgo.ClientID("rdkafka"))
	stacktest.Eventually(t, "one foreign member", func() bool {
		members, err := broker.Members(t.Context(), topic)
		return err == nil && len(members) == 1 && members[0].Owner == foreign
	})
	old.Close()
	wantCommitters(t, broker, topic, foreign)
}

func TestAJoinBesideAnotherProgramTakesNothingFromIt(t *testing.T) {
	t.Parallel()
	var logged bytes.Buffer // Only Poll writes to it.
	broker := newBroker(t, kafka.Config{Logger: slog.New(slog.NewTextHandler(&logged, nil))})
	topic := newTopic(t, broker, kafka.TopicSpec{Partitions: 2})
	publish(t, broker, topic, 2)
	// Even one that has franz-go's own assignor.
	other := newClient(t, kgo.ConsumerGroup(topic), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit())
	readAndCommit(t, other, 2)

	consumer, err := broker.Subscribe(t.Context(), ports.Subscription{Group: topic, Topics: []string{topic}, Owner: definition.Owner{Copy: uuid.New()}})
	must(t, err)
	defer func() { _ = consumer.Close(context.WithoutCancel(t.Context())) }()
	stacktest.Eventually(t, "the broker's refusal", func() bool {
		ctx, stop := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer stop()
		if deliveries, _ := consumer.Poll(ctx, 10); len(deliveries) > 0 {
			t.Fatalf("Poll gave %+v", deliveries)
		}
		return strings.Contains(logged.String(), "INCONSISTENT_GROUP_PROTOCOL")
	})

	publish(t, broker, topic, 20)
	readAndCommit(t, other, 20)
	wantCommitters(t, broker, topic, foreign)
}

func TestTheOffsetsOfAnEarlierReleaseAreNotForeign(t *testing.T) {
	t.Parallel()
	broker := newBroker(t, kafka.Config{Options: []kgo.Opt{kgo.ClientID("host")}})
	admin := kadm.NewClient(newClient(t))
	for metadata, want := range map[string]definition.Owner{
		"pinsync-" + uuid.NewString(): {},
		"host-" + uuid.NewString():    {},
		"billing-" + uuid.NewString(): foreign,
		"pinsync is not a signature":  foreign,
		"":                            foreign,
	} {
		topic := newTopic(t, broker, kafka.TopicSpec{Partitions: 1})
		offsets := kadm.Offsets{}
		offsets.Add(kadm.Offset{Topic: topic, At: 1, LeaderEpoch: -1, Metadata: metadata})
		stacktest.Eventually(t, "the commit", func() bool { return admin.CommitAllOffsets(t.Context(), topic, offsets) == nil })
		wantCommitters(t, broker, topic, want)
	}
}
