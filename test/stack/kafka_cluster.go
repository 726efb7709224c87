package stack

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// KafkaCluster is three nodes of Apache Kafka, each a broker and a controller.
// Every topic has three replicas, and takes writes while two are in sync. So one
// node may be down at a time.
type KafkaCluster struct {
	// Nodes[i] has the broker id i+1.
	Nodes [3]*Kafka
}

// StartKafkaCluster needs Java 17 or later, and Maven the first time.
func StartKafkaCluster(ctx context.Context, opts Options) (*KafkaCluster, error) {
	nodes, err := startApacheKafka(ctx, opts, opts.KafkaClusterProxyAddrs[:]...)
	if err != nil {
		return nil, err
	}
	return &KafkaCluster{Nodes: [3]*Kafka(nodes)}, nil
}

// Brokers returns the addresses to bootstrap from.
func (c *KafkaCluster) Brokers() (brokers []string) {
	for _, node := range c.Nodes {
		brokers = append(brokers, node.brokers...)
	}
	return brokers
}

// AwaitInSync returns once every replica has caught up, so that another node may go.
func (c *KafkaCluster) AwaitInSync(ctx context.Context) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(c.Brokers()...), kgo.MetadataMinAge(100*time.Millisecond), kgo.AlwaysRetryEOF())
	if err != nil {
		return err
	}
	defer client.Close()
	_, err = backoff.Retry(ctx, func() (kadm.Metadata, error) {
		metadata, err := kadm.NewClient(client).Metadata(ctx)
		metadata.Topics.EachPartition(func(p kadm.PartitionDetail) {
			if len(p.ISR) < len(p.Replicas) {
				err = errors.Join(err, fmt.Errorf("%s/%d has only %v in sync", p.Topic, p.Partition, p.ISR))
			}
		})
		return metadata, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(100*time.Millisecond)), backoff.WithMaxElapsedTime(startTimeout))
	return err
}

// Close ends the nodes and removes their data.
func (c *KafkaCluster) Close() error { return closeAll(c.Nodes[:]...) }
