package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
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

// consume is one membership of the group. One goroutine polls and decodes while
// this one stores what came before.
func (s *Stream[R]) consume(ctx context.Context) error {
	consumer, err := s.broker.Subscribe(ctx, ports.Subscription{Group: s.group, Topics: s.Topics(), Resume: s.resume})
	if err != nil {
		return fmt.Errorf("subscribe: %w", err)
	}
	defer s.leave(ctx, consumer)

	var poller sync.WaitGroup
	defer poller.Wait()
	polling, stopPolling := context.WithCancel(ctx)
	defer stopPolling()
	decoded, broken := make(chan []*part[R]), make(chan error, 1)
	poller.Go(func() { broken <- s.poll(polling, consumer, decoded) })

	work, stopWork := withGrace(ctx)
	defer stopWork()
	check := time.NewTicker(s.checkEvery)
	defer check.Stop()

	q := newQueue[R](s.batchSize, s.linger, s.retry)
	for err == nil && ctx.Err() == nil {
		intake := decoded
		if q.full() {
			intake = nil
		}
		select {
		case parts := <-intake:
			q.add(parts, time.Now())
		case <-q.alarm():
		case <-check.C:
			err = s.checkPositions(ctx, consumer)
		case err = <-broken:
		case <-ctx.Done():
		}
		if err == nil {
			err = s.deliver(work, q, q.take(time.Now()))
		}
	}
	if ctx.Err() == nil {
		return err
	}
	for parts := q.takeNow(); len(parts) > 0; parts = q.takeNow() {
		if err := s.deliver(work, q, parts); err != nil {
			return err
		}
	}
	return nil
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

// deliver stores parts as one batch and only then commits their offsets. If that
// fails, they go back into the queue.
func (s *Stream[R]) deliver(ctx context.Context, q *queue[R], parts []*part[R]) error {
	if len(parts) == 0 {
		return nil
	}
	var items []*item[R]
	spans := make([]event.Span, len(parts))
	for i, p := range parts {
		items, spans[i] = append(items, p.items...), p.span
	}

	ctx, end := s.observer.Span(ctx, s.name, "consume", tracesOf(items))
	done, err := s.settle(ctx, items, write{purpose: consuming, spans: spans})
	end(err)

	switch {
	case err == nil:
		s.reportStored(ctx, items, spans, done)
		for _, p := range parts {
			p.claim.Commit(p.span.To)
		}
		q.stored(parts)
	case errors.Is(err, errRewind):
		return err
	default:
		concerned := parts
		if errors.Is(err, errUnburied) {
			concerned = slices.DeleteFunc(slices.Clone(parts), func(p *part[R]) bool { return len(unburied(p.items)) == 0 })
		}
		s.retrying(ctx, err, q.failed(parts, concerned, time.Now()))
	}
	return nil
}
