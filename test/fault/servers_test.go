package fault

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/pin-chessboard/pinsync/test/stack"
)

// servers is a stack of single servers, or a cluster, as the rig needs to know either.
type servers struct {
	kafka      []*stack.Kafka
	postgres   []*stack.Postgres
	clickHouse []*stack.ClickHouse
	// cluster is nil for single servers.
	cluster *stack.Cluster

	brokers []string
	// kafkaProxies has the address that each broker advertises to the instances, or none.
	kafkaProxies []string
	// postgresDSN leads to whichever server takes writes.
	postgresDSN func(database string) string
	// direct are the settings of a pinsync with no link in its way.
	direct []string
}

func (r *rig) startSingleServers() {
	opts := stack.Options{Progress: os.Stderr}
	if os.Getenv("PINSYNC_STACK_KAFKA") == string(stack.ApacheKafka) {
		opts.KafkaProxyAddr = r.freeAddr()
		r.kafkaProxies = []string{opts.KafkaProxyAddr}
	}
	s, err := stack.Start(r.t.Context(), opts)
	must(r.t, err)
	r.t.Cleanup(func() { must(r.t, s.Close()) })
	r.kafka, r.postgres, r.clickHouse = []*stack.Kafka{s.Kafka}, []*stack.Postgres{s.Postgres}, []*stack.ClickHouse{s.ClickHouse}
	r.brokers, r.postgresDSN = s.Kafka.Brokers(), s.Postgres.DSN
	r.direct = r.settings(s.ClickHouse.DSN)
}

func (r *rig) startCluster() {
	r.kafkaProxies = []string{r.freeAddr(), r.freeAddr(), r.freeAddr()}
	c, err := stack.StartCluster(r.t.Context(), stack.Options{Progress: os.Stderr, KafkaClusterProxyAddrs: [3]string(r.kafkaProxies)})
	must(r.t, err)
	r.t.Cleanup(func() { must(r.t, c.Close()) })
	r.cluster, r.kafka, r.postgres, r.clickHouse = c, c.Kafka.Nodes[:], c.Postgres.Nodes[:], c.ClickHouse.Replicas[:]
	r.brokers = c.Kafka.Brokers()
	r.postgresDSN = func(database string) string { return c.Postgres.DSN(database) + "&connect_timeout=2" }
	r.direct = append(r.settings(c.ClickHouse.DSN), "PINSYNC_CLICKHOUSE_CLUSTER="+stack.ClusterOfReplicas)
	if *quorum > 0 {
		r.direct = append(r.direct, fmt.Sprint("PINSYNC_CLICKHOUSE_QUORUM=", *quorum))
	}
}

func (s *servers) settings(clickHouseDSN func(database string) string) []string {
	return []string{
		"PINSYNC_KAFKA_BROKERS=" + strings.Join(s.brokers, ","),
		"PINSYNC_POSTGRES_DSN=" + s.postgresDSN("pin"),
		"PINSYNC_CLICKHOUSE_DSN=" + clickHouseDSN("pin_dev_stats"),
	}
}

func (s *servers) primary() *stack.Postgres {
	if s.cluster == nil {
		return s.postgres[0]
	}
	return s.cluster.Postgres.Primary()
}

// syncClickHouse returns once every replica has what any of them had. It keeps asking,
// since a replica is read-only for a while after a fault.
func (s *servers) syncClickHouse(ctx context.Context) error {
	if s.cluster == nil {
		return nil
	}
	return patiently(ctx, func(ctx context.Context) error {
		for _, replica := range s.clickHouse {
			tables, err := replica.Query(ctx, "SELECT table FROM system.replicas WHERE database = 'pin_dev_stats'")
			if err != nil {
				return err
			}
			for table := range strings.FieldsSeq(tables) {
				if _, err := replica.Query(ctx, "SYSTEM SYNC REPLICA pin_dev_stats."+table+" LIGHTWEIGHT"); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
