package kafka_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

const faultyTopic = "topic"

func newFaultyCluster(t *testing.T, partitions int32) (*kfake.Cluster, *kafka.Broker) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a broker, which -short rules out")
	}
	cluster, err := kfake.NewCluster(kfake.NumBrokers(2), kfake.SeedTopics(partitions, faultyTopic))
	must(t, err)
	t.Cleanup(cluster.Close)
	return cluster, newBroker(t, kafka.Config{Brokers: cluster.ListenAddrs(), Timeout: 2 * time.Second})
}

func TestAPartitionThatIsOutFailsOnlyItsOwnMessages(t *testing.T) {
	cluster, broker := newFaultyCluster(t, 6)
	cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Partitions: []int32{2}, Err: kerr.NotEnoughReplicas, Count: -1})

	errs := broker.Publish(t.Context(), []event.Message{{Topic: faultyTopic, Key: []byte("42")}, {Topic: faultyTopic, Key: []byte("1")}})
	if errs[0] == nil || errs[1] != nil {
		t.Errorf("got %v, want an error for the key of partition 2 alone", errs)
	}
}

func TestATruncatedLogBringsThePositionBackWithNoNewMessage(t *testing.T) {
	cluster, broker := newFaultyCluster(t, 1)
	ctx, cancel := context.WithTimeout(t.Context(), stacktest.Patience)
	defer cancel()
	consumer, err := broker.Subscribe(ctx, ports.Subscription{Group: "group", Topics: []string{faultyTopic}})
	must(t, err)
	defer func() { must(t, consumer.Close(ctx)) }()
	for range 10 {
		must(t, errors.Join(broker.Publish(ctx, []event.Message{{Topic: faultyTopic}})...))
		_, err := consumer.Poll(ctx, 1)
		must(t, err)
	}

	// The next leader has only the first four.
	cluster.ControlKey(int16(kmsg.OffsetForLeaderEpoch), func(request kmsg.Request) (kmsg.Response, error, bool) {
		return &kmsg.OffsetForLeaderEpochResponse{Version: request.GetVersion(), Topics: []kmsg.OffsetForLeaderEpochResponseTopic{
			{Topic: faultyTopic, Partitions: []kmsg.OffsetForLeaderEpochResponseTopicPartition{{EndOffset: 4}}},
		}}, nil, true
	})
	must(t, cluster.MoveTopicPartition(faultyTopic, 0, 1-cluster.LeaderFor(faultyTopic, 0)))

	deliveries, err := consumer.Poll(ctx, 100)
	must(t, err)
	if span := deliveries[0].Span; span.From != 4 || span.To != 4 || !span.Rewritten {
		t.Errorf("got %+v, want an empty, rewritten span at 4", span)
	}
}

func TestMembersOutlastsAChangeOfCoordinator(t *testing.T) {
	cluster, _ := newFaultyCluster(t, 1)
	broker := newBroker(t, kafka.Config{Brokers: cluster.ListenAddrs(), Options: []kgo.Opt{kgo.RequestRetries(0)}})
	cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.FindCoordinator}, Err: kerr.CoordinatorNotAvailable, Count: 3})
	_, err := broker.Members(t.Context(), "group")
	must(t, err)
}
