package kafka

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

const (
	maxMessageBytes = 64 << 20
	// chunkBytes keeps a batch under Kafka's default limit even if it all goes to
	// one partition and does not compress.
	chunkBytes = 960 << 10
	// framingBytes is a generous guess at what Kafka adds to a message.
	framingBytes = 48
)

// Publish implements ports.Publisher.
func (b *Broker) Publish(ctx context.Context, messages []event.Message) []error {
	errs := make([]error, len(messages))
	var (
		chunk []int
		size  int
	)
	for i, m := range messages {
		if size += m.Size() + framingBytes; size > chunkBytes && len(chunk) > 0 {
			if outage := b.produce(ctx, messages, chunk, errs); outage != nil {
				// Going on would take as long again, and could put a key out of order.
				for rest := i; rest < len(errs); rest++ {
					errs[rest] = outage
				}
				return errs
			}
			chunk, size = chunk[:0], m.Size()+framingBytes
		}
		chunk = append(chunk, i)
	}
	_ = b.produce(ctx, messages, chunk, errs) // errs has it all
	return errs
}

// produce sends the chosen messages and sets their errs. The broker refuses whole
// batches, so refused messages go again in halves until each stands alone. It
// returns the last error that was not a refusal.
func (b *Broker) produce(ctx context.Context, messages []event.Message, chosen []int, errs []error) (outage error) {
	if len(chosen) == 0 {
		return nil
	}
	var refused []int
	for n, err := range b.produceOnce(ctx, messages, chosen) {
		i := chosen[n]
		switch errs[i] = b.classify(messages[i].Topic, err); {
		case isAny(errs[i], ports.ErrTooLarge, ports.ErrRejected):
			refused = append(refused, i)
		case err != nil:
			outage = errs[i]
		}
	}
	if len(chosen) == 1 || len(refused) == 0 {
		return outage
	}
	half := (len(refused) + 1) / 2
	return errors.Join(outage, b.produce(ctx, messages, refused[:half], errs), b.produce(ctx, messages, refused[half:], errs))
}

// produceOnce gives each message its own answer, so that a partition which is out
// does not fail the messages of the others.
func (b *Broker) produceOnce(ctx context.Context, messages []event.Message, chosen []int) []error {
	ctx, cancel := context.WithTimeout(ctx, b.cfg.Timeout)
	defer cancel()
	var (
		mu      sync.Mutex
		answers = make(map[*kgo.Record]error, len(chosen))
		all     = make(chan struct{})
	)
	answer := func(r *kgo.Record, err error) {
		mu.Lock()
		defer mu.Unlock()
		if answers[r] = err; len(answers) == len(chosen) {
			close(all)
		}
	}
	records := make([]*kgo.Record, len(chosen))
	for n, i := range chosen {
		records[n] = toRecord(messages[i])
		b.client.Produce(ctx, records[n], answer)
	}
	select {
	case <-all:
	case <-ctx.Done(): // the client looks at ctx only between requests, and one may be stalled
	}

	mu.Lock()
	defer mu.Unlock()
	errs := make([]error, len(chosen))
	for n, r := range records {
		var answered bool
		if errs[n], answered = answers[r]; !answered {
			errs[n] = ctx.Err()
		}
	}
	return errs
}

func (b *Broker) classify(topic string, err error) error {
	switch {
	case err == nil:
		return nil
	case isAny(err, kerr.MessageTooLarge, kerr.RecordListTooLarge):
		return fmt.Errorf("%w: %w", ports.ErrTooLarge, err)
	case isAny(err, kerr.InvalidRecord, kerr.InvalidTimestamp, kerr.CorruptMessage):
		return fmt.Errorf("%w: %w", ports.ErrRejected, err)
	case errors.Is(err, kerr.UnknownTopicID):
		// The client refuses a recreated topic until it forgets the old one.
		b.client.PurgeTopicsFromProducing(topic)
	}
	return topicError(topic, b.dials.explain(err))
}

func topicError(topic string, err error) error {
	if errors.Is(err, kerr.UnknownTopicOrPartition) {
		err = ports.ErrNoTopic
	}
	return fmt.Errorf("kafka topic %s: %w", topic, err)
}
