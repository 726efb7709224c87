package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/ports"
)

// errRewind means that the store has lost events which the consumer is past.
// Joining the group anew is the cure, since that resumes from the store.
var errRewind = errors.New("the store is behind the consumer")

// Run consumes until ctx ends, then stores what it holds, commits and leaves the
// group. It outlasts any outage, so its only error is a config that cannot work.
func (s *Stream[R]) Run(ctx context.Context) error {
	topics := append(s.Topics(), s.letterTopic)
	if slices.Sort(topics); len(slices.Compact(topics)) <= len(s.sources) {
		return fmt.Errorf("%s: each kind, and the dead letters, need a topic of their own", s.name)
	}

	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { s.watch(ctx, ports.DependencyBroker, s.checkEvery, s.observeLag) })
	wg.Go(func() { s.watch(ctx, ports.DependencyStore, s.checkEvery, s.sink.ping) })
	wg.Go(func() { s.warnOfMissingLetterTopic(ctx) })
	wg.Go(func() { s.sink.tidy(ctx) })

	for failures := 0; ctx.Err() == nil; {
		began := time.Now()
		if err := s.consume(ctx); err != nil && !errors.Is(err, errRewind) {
			if time.Since(began) > s.retry.after(failures) {
				failures = 0
			}
			s.retrying(ctx, err, s.retry.after(failures))
			sleep(ctx, s.retry.after(failures))
			failures++
		}
	}
	return nil
}

// consume is one membership of the group. Polling and decoding go on while earlier
// batches are stored.
func (s *Stream[R]) consume(ctx context.Context) error {
	consumer, err := s.broker.Subscribe(ctx, ports.Subscription{Group: s.group, Topics: s.Topics(), Resume: s.resume})
	if err != nil {
		return fmt.Errorf("subscribe: %w", err)
	}
	defer s.leave(ctx, consumer)

	decoded := make(chan []*part[R])
	membership, ctx := errgroup.WithContext(ctx)
	membership.Go(func() error { return s.poll(ctx, consumer, decoded) })
	membership.Go(func() error { return s.watchPositions(ctx, consumer) })
	membership.Go(func() error { return s.dispatch(ctx, decoded) })
	return membership.Wait()
}

func (s *Stream[R]) poll(ctx context.Context, consumer ports.Consumer, decoded chan<- []*part[R]) error {
	for {
		deliveries, err := consumer.Poll(ctx, s.batchSize)
		if err != nil {
			return fmt.Errorf("poll: %w", err)
		}
		parts := make([]*part[R], len(deliveries))
		for i, d := range deliveries {
			parts[i] = &part[R]{claim: d.Claim, span: d.Span, items: s.decode(d.Messages)}
		}
		select {
		case decoded <- parts:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Stream[R]) leave(ctx context.Context, consumer ports.Consumer) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if err := consumer.Close(ctx); err != nil {
		s.log.WarnContext(ctx, "left the group uncleanly; some events may be delivered again", "error", err)
	}
}
