package consume

import (
	"sync"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// decisions is what the ledger says of the events that a member has yet to store.
type decisions struct {
	// newSkip wakes the partitions that wait to be retried.
	newSkip chan struct{}

	mu    sync.RWMutex
	known ledger.Decisions
}

func newDecisions() *decisions {
	return &decisions{newSkip: make(chan struct{}, 1), known: ledger.Decisions{}}
}

func (d *decisions) add(entries []ledger.Entry) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, entry := range entries {
		if entry.Kind == ledger.Skip && !d.known[entry.Origin].Skipped {
			select {
			case d.newSkip <- struct{}{}:
			default:
			}
		}
	}
	d.known.Add(entries)
}

// applyDecisions bars the events that must stay out, and gives the skipped ones their defect.
func applyDecisions[R any](d *decisions, events []*source.Event[R]) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if len(d.known) == 0 {
		return
	}
	for _, e := range events {
		decision := d.known[e.Message.Origin()]
		e.Barred = decision.Barred()
		if decision.Skipped && e.Storable() {
			e.Defect = event.Defectf(event.CodeSkipped, "an operator skipped it")
		}
	}
}
