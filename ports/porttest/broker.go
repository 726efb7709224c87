package porttest

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// BrokerFixture is a broker under test, which other tests may be using too.
type BrokerFixture struct {
	Broker ports.Broker
	// NewTopic creates an empty topic with Kafka's default size limit, and returns
	// its name, which no other test has used.
	NewTopic func(partitions int) string
}

// Broker checks a ports.Broker with its consumers and claims.
func Broker(t *testing.T, open func(t *testing.T) BrokerFixture) {
	t.Helper()
	run(t, open, []rule[BrokerFixture]{
		{"every field of a message is kept", messageFieldsAreKept},
		{"messages with one key keep one partition and their order", keysKeepOrder},
		{"a message that is too large fails alone", tooLargeFailsAlone},
		{"a missing topic is ErrNoTopic", missingTopicIsReported},
		{"EnsureTopic creates a missing topic, and leaves one that exists", ensureTopicCreatesOnce},
		{"Retention tells a missing topic from one that is not compacted", retentionIsReported},
		{"Read keeps within its span", readKeepsWithinSpan},

		{"a new group reads every topic from the start", newGroupReadsAll},
		{"Poll ends with its context and can be called again", pollEndsWithContext},
		{"only Commit moves the offset of a group", onlyCommitMovesOffset},
		{"Resume chooses where to start", resumeChoosesStart},
		{"a position out of range means the start", outOfRangeMeansStart},
		{"a paused partition waits while the others go on", pausedPartitionWaits},

		{"members share partitions and take over from a leaver", membersSharePartitions},
		{"a paused partition that moves away and comes back is consumed", pausedPartitionComesBack},
		{"a rebalance interrupts Resume", rebalanceInterruptsResume},
		{"Members lists the members", membersAreListed},
		{"offsets name the owner that last held them", offsetsNameTheirOwner},
		{"a member of another owner gets no partition", ownersDoNotMix},
	})
}

func ensureTopicCreatesOnce(ctx context.Context, t *testing.T, f BrokerFixture) {
	name := f.NewTopic(1) + "-letters"
	must(t, "EnsureTopic", f.Broker.EnsureTopic(ctx, ports.Topic{Name: name, Partitions: 2, KeepsAll: true}))
	must(t, "EnsureTopic again", f.Broker.EnsureTopic(ctx, ports.Topic{Name: name, Partitions: 3}))
	equal(t, "the number of partitions", 2, len(f.bounds(ctx, t, name)))
}

// spread is enough keys for any partitioner to reach each of a few partitions.
const spread = 24

// publish sends count messages, each with a key of its own.
func (f BrokerFixture) publish(ctx context.Context, t *testing.T, topic string, count int) {
	t.Helper()
	messages := make([]event.Message, count)
	for i := range messages {
		messages[i] = event.Message{Topic: topic, Key: fmt.Append(nil, "key-", i), Value: fmt.Append(nil, "value-", i)}
	}
	f.send(ctx, t, messages...)
}

func (f BrokerFixture) send(ctx context.Context, t *testing.T, messages ...event.Message) {
	t.Helper()
	errs := f.Broker.Publish(ctx, messages)
	equal(t, "the number of errors from Publish", len(messages), len(errs))
	must(t, "Publish", errors.Join(errs...))
}

func (f BrokerFixture) bounds(ctx context.Context, t *testing.T, topic string) []event.Span {
	t.Helper()
	bounds, err := f.Broker.Bounds(ctx, topic)
	must(t, "Bounds", err)
	if len(bounds) == 0 {
		t.Fatal("Bounds returned no partition")
	}
	return bounds
}

// read returns all the messages within spans.
func (f BrokerFixture) read(ctx context.Context, t *testing.T, spans ...event.Span) []event.Message {
	t.Helper()
	var all []event.Message
	for _, span := range spans {
		for span.From < span.To {
			messages, next, err := f.Broker.Read(ctx, span)
			must(t, "Read", err)
			if next <= span.From {
				t.Fatalf("Read from %d says to go on from %d", span.From, next)
			}
			all, span.From = append(all, messages...), next
		}
	}
	return all
}

func (f BrokerFixture) committed(ctx context.Context, t *testing.T, topic string) event.Positions {
	t.Helper()
	committed, err := f.Broker.Committed(ctx, groupOf(topic), topic)
	must(t, "Committed", err)
	return nonZero(committed)
}

func groupOf(topic string) string { return topic + "-group" }

func offsetsOf(messages []event.Message) []int64 {
	offsets := make([]int64, len(messages))
	for i, m := range messages {
		offsets[i] = m.Offset
	}
	return offsets
}
