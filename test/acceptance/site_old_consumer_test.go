package acceptance

import (
	"context"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// startOldConsumer plays the platform's consumer of a topic, in the site's group. Like librdkafka,
// it offers only the assignors range and roundrobin, and commits offsets with no metadata. It
// returns once it has its partitions.
func (s *site) startOldConsumer(topic string, store func(*kgo.Record) error) (stop func()) {
	s.Helper()
	client := s.connect(strings.Split(s.setting("PINSYNC_KAFKA_BROKERS"), ","),
		kgo.ClientID("rdkafka"), kgo.Balancers(kgo.RangeBalancer(), kgo.RoundRobinBalancer()),
		kgo.ConsumerGroup(s.group(topic)), kgo.ConsumeTopics(s.topic(topic)), kgo.DisableAutoCommit())
	ctx, cancel := context.WithCancel(s.Context())
	var polling sync.WaitGroup
	polling.Go(func() {
		for ctx.Err() == nil {
			for _, r := range client.PollFetches(ctx).Records() {
				err := store(r)
				if err == nil {
					err = client.CommitRecords(kgo.PreCommitFnContext(ctx, clearMetadata), r)
				}
				if err != nil && ctx.Err() == nil {
					s.Errorf("the old consumer of %s: %v", topic, err)
				}
			}
		}
	})
	stop = sync.OnceFunc(func() {
		cancel()
		polling.Wait()
		client.Close()
	})
	s.Cleanup(stop)
	s.awaitMembers(topic, 1)
	return stop
}

func clearMetadata(commit *kmsg.OffsetCommitRequest) error {
	for _, topic := range commit.Topics {
		for i := range topic.Partitions {
			topic.Partitions[i].Metadata = new("")
		}
	}
	return nil
}

// clients returns the client ids of the members of a topic's group.
func (s *site) clients(topic string) (ids []string) {
	s.Helper()
	groups, err := s.admin.DescribeGroups(s.Context(), s.group(topic))
	must(s.T, err)
	for _, member := range groups[s.group(topic)].Members {
		ids = append(ids, member.ClientID)
	}
	return ids
}
