package consume

import (
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/app/internal/retry"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// member is one membership of the group.
type member[R any] struct {
	*Loop[R]
	consumer ports.Consumer
	// checkpoints is nil if the handler moves the positions itself.
	checkpoints *checkpointer
	skips       skips

	// overruled holds those events of the assigned partitions that are yet to be skipped.
	mu        sync.Mutex
	overruled map[event.Origin]bool
}

// join consumes until ctx ends or the membership cannot go on. Polling and decoding
// go on while earlier batches are stored.
func (l *Loop[R]) join(ctx context.Context) (err error) {
	m := &member[R]{Loop: l, skips: skips{added: make(chan struct{}, 1)}, overruled: map[event.Origin]bool{}}
	m.consumer, err = l.Broker.Subscribe(ctx, ports.Subscription{Group: l.Source.Group, Topics: l.Source.TopicNames(), Resume: m.resume})
	if err != nil {
		return fmt.Errorf("subscribe: %w", err)
	}
	l.current.Store(m)
	defer l.current.Store(nil)
	defer m.leave(ctx)

	decoded, dispatched := make(chan []*part[R]), make(chan struct{})
	group, ctx := errgroup.WithContext(ctx)
	work, stop := retry.WithGrace(ctx)
	defer stop()
	if l.Checkpoints {
		m.checkpoints = newCheckpointer(l.Progress.Store)
		group.Go(func() error { return m.checkpoints.run(work, dispatched) })
	}
	group.Go(func() error { return m.poll(ctx, decoded) })
	group.Go(func() error { return m.watchPositions(ctx) })
	group.Go(func() error {
		defer close(dispatched)
		return m.dispatch(ctx, work, decoded)
	})
	return group.Wait()
}

func (m *member[R]) poll(ctx context.Context, decoded chan<- []*part[R]) error {
	for {
		deliveries, err := m.consumer.Poll(ctx, m.BatchSize)
		if err != nil {
			return fmt.Errorf("poll: %w", err)
		}
		parts := make([]*part[R], len(deliveries))
		for i, d := range deliveries {
			if d.Removed > 0 {
				if err := m.Reporter.Retry(ctx, m.Retry, func() error { return m.recordLoss(ctx, d) }); err != nil {
					return err
				}
			}
			parts[i] = newPart(d, m.decode(d.Messages))
		}
		select {
		case decoded <- parts:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (m *member[R]) decode(messages []event.Message) []*source.Event[R] {
	events := m.Source.Decode(messages)
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := 0; i < len(events) && len(m.overruled) > 0; i++ {
		events[i].Overruled = m.overruled[events[i].Message.Origin()]
	}
	return events
}

func (m *member[R]) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), retry.ShutdownGrace)
	defer cancel()
	if err := m.consumer.Close(ctx); err != nil {
		m.Reporter.Log.WarnContext(ctx, "left the group uncleanly; some events may be delivered again", "error", err)
	}
}
