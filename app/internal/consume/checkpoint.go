package consume

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// checkpointSpacing lets a busy stream share one write of its positions among many batches.
const checkpointSpacing = 250 * time.Millisecond

// checkpointer keeps the positions of a store that has no transactions. It writes them
// after the rows and off their path, and only then commits the offsets.
type checkpointer struct {
	store state.Group
	wake  chan struct{}
	// recorded has the span whose frontier the ledger was last given, for each partition.
	recorded map[event.Partition]storedSpan

	mu      sync.Mutex
	pending []storedSpan
}

type storedSpan struct {
	claim ports.Claim
	span  event.Span
	// frontier is the partition's in batch.Result.Frontiers.
	frontier time.Time
	// usedSkips are recorded after the position, since the span may be read again until then.
	usedSkips []ledger.Entry
}

func newCheckpointer(store state.Group) *checkpointer {
	return &checkpointer{store: store, wake: make(chan struct{}, 1), recorded: map[event.Partition]storedSpan{}}
}

func (c *checkpointer) add(spans []storedSpan) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending = append(c.pending, spans...)
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// run ends with a last checkpoint once done is closed, or at the first failure. It
// never tries one again: the store may come back restored, without the rows.
func (c *checkpointer) run(ctx context.Context, done <-chan struct{}) error {
	for {
		select {
		case <-c.wake:
		case <-done:
			_, err := c.checkpoint(ctx)
			return err
		}
		wrote, err := c.checkpoint(ctx)
		if err != nil {
			return err
		}
		if wrote {
			select {
			case <-time.After(checkpointSpacing):
			case <-done:
			}
		}
	}
}

func (c *checkpointer) checkpoint(ctx context.Context) (wrote bool, err error) {
	c.mu.Lock()
	pending := c.pending
	c.pending = nil
	c.mu.Unlock()

	// Ask each claim once: one that was revoked midway would otherwise leave a gap.
	var (
		spans     []event.Span
		usedSkips []ledger.Entry
	)
	latest := map[event.Partition]storedSpan{}
	revoked := map[ports.Claim]bool{}
	for _, p := range pending {
		if _, asked := revoked[p.claim]; !asked {
			revoked[p.claim] = p.claim.Revoked()
		}
		if revoked[p.claim] {
			continue
		}
		spans = append(spans, p.span)
		usedSkips = append(usedSkips, p.usedSkips...)
		if !p.frontier.IsZero() {
			latest[p.span.Partition] = p
		}
	}
	if len(spans) == 0 {
		return false, nil
	}

	stored, err := c.store.Positions(ctx)
	if err != nil {
		return false, fmt.Errorf("read the stored positions: %w", err)
	}
	next, ok := stored.Advance(spans)
	if !ok {
		return false, batch.ErrStoreBehind
	}
	if err := c.recordFrontiers(ctx, latest); err != nil {
		return false, err
	}
	if err := c.store.SavePositions(ctx, next); err != nil {
		return false, fmt.Errorf("save the positions: %w", err)
	}
	for _, p := range pending {
		p.claim.Commit(p.span.To)
	}
	return true, c.store.Record(ctx, usedSkips...)
}

// recordFrontiers comes before the positions. A frontier that is too late only costs a look-up.
func (c *checkpointer) recordFrontiers(ctx context.Context, latest map[event.Partition]storedSpan) error {
	var entries []ledger.Entry
	for partition, next := range latest {
		if last := c.recorded[partition]; last.claim != next.claim || !last.frontier.Equal(next.frontier) {
			entries = append(entries, ledger.FrontierAt(partition, next.frontier))
		}
	}
	maps.Copy(c.recorded, latest)
	return c.store.Record(ctx, entries...)
}
