package fault

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/test/fault/oracle"
	"github.com/pin-chessboard/pinsync/test/stack"
)

// brokerSession is how long the stack's controller waits for a silent broker.
const brokerSession = 4 * time.Second

// A brokerChoice returns the id of the broker to break.
type brokerChoice func(ctx context.Context, pick int) (int32, error)

func (r *rig) kafkaClusterFaults() []fault {
	freeze := func(node *stack.Kafka) error {
		defer time.Sleep(brokerSession)
		return node.Freeze()
	}
	return append(r.linkFaults("Kafka"),
		fault{"Kafka partition leader killed", r.onBroker(r.leader, (*stack.Kafka).Kill)},
		fault{"Kafka partition leader restarted", r.onBroker(r.leader, (*stack.Kafka).Stop)},
		fault{"Kafka partition leader frozen", r.onBroker(r.leader, freeze)},
		fault{"Kafka group coordinator killed", r.onBroker(r.coordinator, (*stack.Kafka).Kill)},
		fault{"a transaction hangs", r.hangTransaction})
}

// onBroker returns once the broker is in sync again, so that never two are missing.
func (r *rig) onBroker(choose brokerChoice, breakNode func(*stack.Kafka) error) inflict {
	return func(ctx context.Context, pick int, _ time.Duration) error {
		var id int32
		err := patiently(ctx, func(ctx context.Context) (err error) {
			if id, err = choose(ctx, pick); err == nil && id < 1 {
				return errors.New("no broker has that role")
			}
			return err
		})
		if err != nil {
			return err
		}
		node := r.kafka[id-1]
		return errors.Join(breakNode(node), node.Start(ctx), r.cluster.Kafka.AwaitInSync(ctx))
	}
}

// leader chooses among the partitions that pinsync reads or writes the most.
func (r *rig) leader(ctx context.Context, pick int) (int32, error) {
	topics := []string{oracle.Cities, oracle.Developers, oracle.Projects}
	topic := topics[pick%len(topics)]
	details, err := r.admin.ListTopics(ctx, topic)
	return details[topic].Partitions[int32(pick/len(topics)%partitions)].Leader, err
}

func (r *rig) coordinator(ctx context.Context, pick int) (int32, error) {
	listed, err := r.admin.ListGroups(ctx)
	groups := listed.Sorted()
	if err != nil || len(groups) == 0 {
		return 0, fmt.Errorf("no group is listed: %w", err)
	}
	return groups[pick%len(groups)].Coordinator, nil
}
