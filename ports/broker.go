package ports

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Broker is Kafka. It shows only the messages of committed transactions.
type Broker interface {
	Subscriber
	Log
	Publisher
	Admin
}

// Admin creates topics.
type Admin interface {
	// EnsureTopic creates a topic and waits until it can be read. A topic that exists is left
	// as it is, and then no right to create one is needed.
	EnsureTopic(ctx context.Context, topic Topic) error
}

// Topic describes a topic to create.
type Topic struct {
	Name string
	// Partitions and Replicas are the broker's defaults if 0.
	Partitions int32
	Replicas   int16
	// KeepsAll turns off retention and compaction. A dead letter must wait for a person, however long that takes.
	KeepsAll bool
}

// Publisher writes messages.
type Publisher interface {
	// Publish sends messages and waits for the broker. It returns one error for
	// each, nil if that one is stored. A message that is refused, with
	// ErrTooLarge or ErrRejected, does not fail its neighbours. After any other
	// error a message may or may not be stored. Messages with one key go to one
	// partition, in order; a zero Timestamp means now.
	Publish(ctx context.Context, messages []event.Message) []error
}

// Log reads topics without joining or disturbing a group.
type Log interface {
	// Bounds returns, for each partition of topic in order, the offsets that can
	// be read now. It returns ErrNoTopic if there is no such topic.
	Bounds(ctx context.Context, topic string) ([]event.Span, error)

	// Read returns some of the first messages of a span within Bounds, perhaps
	// none, and the offset to go on from, which is above span.From. Offsets that
	// were deleted meanwhile are passed over.
	Read(ctx context.Context, span event.Span) (messages []event.Message, next int64, err error)

	// Retention returns when topic's settings let records go, or ErrNoTopic or ErrSettingsHidden.
	Retention(ctx context.Context, topic string) (event.Retention, error)

	// Committed returns the group's offsets in topic.
	Committed(ctx context.Context, group, topic string) (event.Positions, error)

	// OpenTransactions returns an entry for each partition of topic that holds
	// offsets beyond its Bounds.
	OpenTransactions(ctx context.Context, topic string) ([]OpenTransaction, error)

	// Members returns none for a group that does not exist.
	Members(ctx context.Context, group string) ([]Member, error)

	// Committers returns who committed each of the group's offsets last, in any topic, once each.
	Committers(ctx context.Context, group string) ([]definition.Owner, error)
}

// OpenTransaction is a producer's transaction that has neither committed nor aborted.
type OpenTransaction struct {
	// Hidden runs from its first offset to the partition's end. Nothing there can be
	// read until it ends, whoever wrote it.
	Hidden event.Span
	// Since is the Kafka timestamp of its first message.
	Since time.Time
}

// Member is one consumer in a group.
type Member struct {
	ID, ClientID, Host string
	// Partitions counts those that it holds.
	Partitions int
	definition.Owner
}

// Subscriber joins consumer groups.
type Subscriber interface {
	// Subscribe joins a group. A topic that does not exist yet is consumed once it does.
	Subscribe(ctx context.Context, sub Subscription) (Consumer, error)
}

// Subscription says what to consume.
type Subscription struct {
	Group  string
	Topics []string
	// Owner is the copy that consumes, as Members and Committers will show it. While the group has
	// a member of one owner, those of any other get no partition.
	Owner definition.Owner
	// Resume, if set, is given the group's offsets of newly assigned partitions,
	// 0 where it has none, and returns where to start in each. It may block until
	// ctx ends, as it does in a rebalance.
	Resume func(ctx context.Context, committed event.Positions) (event.Positions, error)
}

// Consumer is one member of a group. It never holds up a rebalance.
type Consumer interface {
	// Poll waits for deliveries with at most limit messages in all. The spans of
	// one Claim follow on without a gap, unless one is Rewritten. A position that
	// is out of range means the partition's start. After an error other than that
	// of ctx, close the consumer and subscribe again. One goroutine may poll.
	Poll(ctx context.Context, limit int) ([]Delivery, error)

	// Positions returns, for each partition held, the offset last given to
	// Claim.Commit, or else the one that it started from.
	Positions() event.Positions

	// Share returns how many bytes of messages the caller should queue, and put in one batch, at
	// most. It falls while the broker's other consumers have backlogs too.
	Share() int

	// Close sends outstanding commits and leaves the group.
	Close(ctx context.Context) error
}

// Delivery is the messages within a span, which may be none.
type Delivery struct {
	Claim    Claim
	Span     event.Span
	Messages []event.Message
	// Removed counts the first offsets of Span that retention deleted before they were
	// read. A consumer reports them within seconds, even if no message follows.
	Removed int64
}

// Claim is a consumer's hold on a partition, from one assignment to its end.
// Claims are comparable, and a revoked one ignores all calls.
type Claim interface {
	Revoked() bool
	// Commit says that everything before next is stored. It does not wait; the
	// group's offset follows promptly.
	Commit(next int64)
	// Pause stops deliveries until Resume, or until the claim ends.
	Pause()
	Resume()
}
