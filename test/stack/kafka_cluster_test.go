package stack_test

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestKafkaClusterOutlivesALeader(t *testing.T) {
	stacktest.NeedCluster(t)
	cluster := startOwn(t, stack.StartKafkaCluster, stack.Options{})
	client := connect(t, cluster.Nodes[0], kgo.SeedBrokers(cluster.Brokers()...), kgo.DefaultProduceTopic("t"),
		kgo.MetadataMinAge(100*time.Millisecond), kgo.UnknownTopicRetries(-1))
	admin := kadm.NewClient(client)
	created, err := admin.CreateTopic(t.Context(), 1, -1, nil, "t")
	check(t, err)
	if minimum := *created.Configs["min.insync.replicas"].Value; created.ReplicationFactor != 3 || minimum != "2" {
		t.Errorf("a topic has %d replicas and needs %s, want 3 and 2", created.ReplicationFactor, minimum)
	}
	check(t, client.ProduceSync(t.Context(), kgo.StringRecord("before")).FirstErr())

	topics, err := admin.ListTopics(t.Context(), "t")
	check(t, err)
	leader := cluster.Nodes[topics["t"].Partitions[0].Leader-1]
	check(t, leader.Kill())
	after, err := client.ProduceSync(t.Context(), kgo.StringRecord("after")).First()
	if err != nil || after.Offset != 1 {
		t.Errorf("without the leader a record got offset %d, %v; want 1", after.Offset, err)
	}
	check(t, leader.Start(t.Context()))
	check(t, cluster.AwaitInSync(t.Context()))
}
