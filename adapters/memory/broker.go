package memory

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

var (
	_ ports.Broker = (*Broker)(nil)
)

// Broker is a Kafka that never compacts, and expires a message only when told to. As Kafka
// does by default, it refuses a message over 1 MiB and keeps timestamps to the millisecond.
type Broker struct {
	// mu also guards every group, consumer and claim.
	mu     sync.Mutex
	topics map[string]*topic
	groups map[string]*group
	// changed is closed, and replaced, when a waiting Poll may have work.
	changed chan struct{}
	// createsOnUse makes a missing topic no error.
	createsOnUse bool
}

// NewBroker returns a broker with no topics.
func NewBroker() *Broker {
	return &Broker{topics: map[string]*topic{}, groups: map[string]*group{}, changed: make(chan struct{})}
}

// CreateTopic creates a topic of at least one partition, unless it exists.
func (b *Broker) CreateTopic(name string, partitions int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.createTopic(name, partitions)
}

// DeleteTopic deletes a topic. One that is then created with its name is another, and begins at offset 0.
func (b *Broker) DeleteTopic(name string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.topics, name)
	b.rebalanceSubscribers(name)
}

// CreateTopicsOnUse has the broker create a missing topic, of one partition, when it is first
// written or read.
func (b *Broker) CreateTopicsOnUse() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.createsOnUse = true
}

func (b *Broker) createTopic(name string, partitions int) {
	if b.topics[name] != nil {
		return
	}
	b.topics[name] = newTopic(name, max(partitions, 1))
	b.rebalanceSubscribers(name)
}

func (b *Broker) rebalanceSubscribers(topic string) {
	for _, g := range b.groups {
		if len(g.subscribers(topic)) > 0 {
			b.rebalance(g)
		}
	}
}

// EnsureTopic implements ports.Admin.
func (b *Broker) EnsureTopic(ctx context.Context, topic ports.Topic) error {
	b.CreateTopic(topic.Name, int(topic.Partitions))
	return ctx.Err()
}

// Messages returns all that a topic holds, by partition and then offset.
func (b *Broker) Messages(topic string) []event.Message {
	b.mu.Lock()
	defer b.mu.Unlock()
	var messages []event.Message
	if t := b.topics[topic]; t != nil {
		for _, log := range t.logs {
			messages = append(messages, log.read(0, log.end())...)
		}
	}
	return messages
}

// Expire deletes the offsets of a partition that are below before, as retention would.
// It does nothing if there is no such partition.
func (b *Broker) Expire(topic string, partition int32, before int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if log := b.log(topic, partition); log != nil {
		log.start = max(log.start, min(before, log.end()))
		b.wake()
	}
}

// BeginTransaction publishes m in a transaction that stays open until commit is called. Meanwhile
// nothing can be read of its partition from m on. A partition has one open transaction at a time.
func (b *Broker) BeginTransaction(m event.Message) (commit func(), err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	t, err := b.topic(m.Topic)
	if err != nil {
		return nil, err
	}
	log := t.logOf(m.Key)
	if log.open != nil {
		return nil, fmt.Errorf("memory: partition %d of %s has an open transaction", log.partition.Index, m.Topic)
	}
	first := log.next()
	if err := t.append(m); err != nil {
		return nil, err
	}
	log.open = &ports.OpenTransaction{Hidden: event.Span{Partition: log.partition, From: first}, Since: log.messages[first].Timestamp}
	return sync.OnceFunc(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		log.open = nil
		b.wake()
	}), nil
}

// OpenTransactions implements ports.Log.
func (b *Broker) OpenTransactions(ctx context.Context, topic string) ([]ports.OpenTransaction, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	t, err := b.topic(topic)
	if err != nil {
		return nil, err
	}
	var all []ports.OpenTransaction
	for _, log := range t.logs {
		if log.open != nil {
			open := *log.open
			open.Hidden.To = log.next()
			all = append(all, open)
		}
	}
	return all, ctx.Err()
}

// Publish implements ports.Publisher.
func (b *Broker) Publish(ctx context.Context, messages []event.Message) []error {
	if err := ctx.Err(); err != nil {
		return slices.Repeat([]error{err}, len(messages))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	errs := make([]error, len(messages))
	for i, m := range messages {
		t, err := b.topic(m.Topic)
		if err == nil {
			err = t.append(m)
		}
		errs[i] = err
	}
	b.wake()
	return errs
}

// Bounds implements ports.Log.
func (b *Broker) Bounds(ctx context.Context, topic string) ([]event.Span, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	t, err := b.topic(topic)
	if err != nil {
		return nil, err
	}
	bounds := make([]event.Span, len(t.logs))
	for i, log := range t.logs {
		bounds[i] = event.Span{Partition: log.partition, From: log.start, To: log.end()}
	}
	return bounds, ctx.Err()
}

// Retention implements ports.Log. No topic removes a message by itself.
func (b *Broker) Retention(ctx context.Context, topic string) (event.Retention, error) {
	_, err := b.Bounds(ctx, topic)
	return event.Retention{}, err
}

// Read implements ports.Log.
func (b *Broker) Read(ctx context.Context, span event.Span) (messages []event.Message, next int64, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	t, err := b.topic(span.Partition.Topic)
	if err != nil {
		return nil, 0, err
	}
	i := slices.IndexFunc(t.logs, func(l *partitionLog) bool { return l.partition == span.Partition })
	if i < 0 || span.From < 0 || span.From >= span.To || span.To > t.logs[i].end() {
		return nil, 0, fmt.Errorf("memory: span %+v is empty or out of bounds", span)
	}
	next = min(span.To, max(span.From, t.logs[i].start)+pageSize)
	return t.logs[i].read(span.From, next), next, ctx.Err()
}

// Committed implements ports.Log.
func (b *Broker) Committed(ctx context.Context, group, topic string) (event.Positions, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, err := b.topic(topic); err != nil {
		return nil, err
	}
	committed := event.Positions{}
	for partition, next := range b.group(group).committed {
		if partition.Topic == topic {
			committed[partition] = next
		}
	}
	return committed, ctx.Err()
}

func (b *Broker) topic(name string) (*topic, error) {
	if b.createsOnUse {
		b.createTopic(name, 1)
	}
	if t := b.topics[name]; t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("%s: %w", name, ports.ErrNoTopic)
}

// log returns nil if there is no such partition.
func (b *Broker) log(topic string, partition int32) *partitionLog {
	if t := b.topics[topic]; t != nil && partition >= 0 && int(partition) < len(t.logs) {
		return t.logs[partition]
	}
	return nil
}

func (b *Broker) wake() {
	close(b.changed)
	b.changed = make(chan struct{})
}
