package replica

import (
	"context"
	"slices"
	"sync"

	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// firstBacklog knows where each partition ended when the copy began there. A name that comes before
// that end may be a former one, so it is kept from the projects until they are reconciled.
type firstBacklog struct {
	// loading keeps an older answer from replacing a newer one.
	loading sync.Mutex

	mu   sync.Mutex
	ends event.Positions
}

func (f *firstBacklog) current() event.Positions {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.ends
}

// Resume implements consume.Handler.
func (h *Handler) Resume(ctx context.Context, _, _ event.Positions) error { return h.loadBacklog(ctx) }

// Refresh implements consume.Handler. It notices that the projects have been reconciled.
func (h *Handler) Refresh(ctx context.Context, _ event.Positions) error {
	if len(h.backlog.current()) == 0 {
		return nil
	}
	return h.loadBacklog(ctx)
}

func (h *Handler) loadBacklog(ctx context.Context) error {
	h.backlog.loading.Lock()
	defer h.backlog.loading.Unlock()
	starts, err := state.Group{Store: h.Store, Name: h.Group}.Entries(ctx, ledger.Start)
	if err != nil {
		return err
	}
	h.backlog.mu.Lock()
	defer h.backlog.mu.Unlock()
	h.backlog.ends = ledger.BacklogEnds(starts)
	return nil
}

// dueRenames leaves out the renames of each partition whose first backlog goes on after this batch.
func (w *write) dueRenames(renames []handbook.Rename, events []*decoded) []handbook.Rename {
	ends := w.backlog.current()
	if len(ends) == 0 {
		return renames
	}
	early := map[event.Partition]bool{}
	for _, span := range w.spans {
		// A message does not name its topic's id. A partition's last span decides.
		early[event.Partition{Topic: span.Partition.Topic, Index: span.Partition.Index}] = span.To < ends[span.Partition]
	}
	return slices.DeleteFunc(renames, func(rename handbook.Rename) bool {
		cause := events[rename.Cause].Message
		return early[event.Partition{Topic: cause.Topic, Index: cause.Partition}]
	})
}
