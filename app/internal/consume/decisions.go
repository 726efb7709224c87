package consume

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// checksPerExtent is for how many checks a batch may rely on an extent. A rebuild that overrules
// events waits as long before it writes.
const checksPerExtent = 2

// decisions reads what the ledger says of a batch's events. It remembers only where in each
// partition there are entries, so most batches read nothing, and memory does not grow with the ledger.
type decisions struct {
	store    state.Group
	validFor time.Duration
	// newSkip wakes the partitions that wait to be retried.
	newSkip chan struct{}
	// skips are the open ones at the last check.
	skips map[event.Origin]bool

	mu      sync.Mutex
	extents map[event.Partition]extent
}

// extent is where a partition had entries at some time, from some offset on.
type extent struct {
	at   time.Time
	from int64
	// entries is nil if there were none.
	entries *ledger.Range
}

func newDecisions(store state.Group, checkEvery time.Duration) *decisions {
	return &decisions{
		store: store, validFor: checksPerExtent * checkEvery, newSkip: make(chan struct{}, 1), extents: map[event.Partition]extent{},
	}
}

// locate reads and remembers the extents of some partitions.
func (d *decisions) locate(ctx context.Context, from event.Positions) (map[event.Partition]extent, error) {
	began, _ := ports.RoundOf(ctx)
	ranges, err := d.store.Extents(ctx, ledger.RangesFrom(from), ledger.DecisionKinds()...)
	if err != nil {
		return nil, err
	}
	found := make(map[event.Partition]extent, len(from))
	d.mu.Lock()
	defer d.mu.Unlock()
	for partition, offset := range from {
		next := extent{at: began, from: offset}
		if i := slices.IndexFunc(ranges, func(r ledger.Range) bool { return r.Of(partition) }); i >= 0 {
			next.entries = &ranges[i]
		}
		found[partition] = next
		if !began.Before(d.extents[partition].at) {
			d.extents[partition] = next
		}
	}
	return found, nil
}

// check renews the extents of the partitions held, forgets the others, and signals a new skip.
func (d *decisions) check(ctx context.Context, held event.Positions) error {
	d.mu.Lock()
	from := maps.Clone(held)
	for partition, offset := range held {
		if last, known := d.extents[partition]; known && last.entries == nil {
			from[partition] = min(offset, last.from) // The same question again is one that a round can share.
		}
	}
	maps.DeleteFunc(d.extents, func(p event.Partition, _ extent) bool {
		_, stillHeld := held[p]
		return !stillHeld
	})
	d.mu.Unlock()

	found, err := d.locate(ctx, from)
	if err != nil {
		return err
	}
	var ranges []ledger.Range
	for _, e := range found {
		if e.entries != nil {
			ranges = append(ranges, *e.entries)
		}
	}
	entries, err := d.store.EntriesIn(ctx, ranges, ledger.Skip)
	if err != nil {
		return err
	}
	open := map[event.Origin]bool{}
	for _, skip := range entries {
		if skip.Closed {
			continue
		}
		open[skip.Origin] = true
		if !d.skips[skip.Origin] {
			select {
			case d.newSkip <- struct{}{}:
			default:
			}
		}
	}
	d.skips = open
	return nil
}

// about returns the decisions about the events within spans.
func (d *decisions) about(ctx context.Context, spans []event.Span) (ledger.Decisions, error) {
	covered := map[event.Partition]event.Span{}
	for _, span := range spans {
		if before, ok := covered[span.Partition]; ok {
			span.From = min(span.From, before.From)
			span.To = max(span.To, before.To)
		}
		covered[span.Partition] = span
	}
	extents, err := d.validExtents(ctx, covered)
	if err != nil {
		return nil, err
	}

	var ranges []ledger.Range
	for partition, span := range covered {
		if entries := extents[partition].entries; entries != nil {
			if shared, ok := entries.Within(span); ok {
				ranges = append(ranges, shared)
			}
		}
	}
	entries, err := d.store.EntriesIn(ctx, ranges, ledger.DecisionKinds()...)
	decided := ledger.Decisions{}
	decided.Add(entries)
	return decided, err
}

// validExtents reads those again that are too old, or begin too late for a log that was rewritten.
func (d *decisions) validExtents(ctx context.Context, spans map[event.Partition]event.Span) (map[event.Partition]extent, error) {
	valid := make(map[event.Partition]extent, len(spans))
	outdated := event.Positions{}
	d.mu.Lock()
	for partition, span := range spans {
		if e, ok := d.extents[partition]; ok && e.from <= span.From && time.Since(e.at) < d.validFor {
			valid[partition] = e
		} else {
			outdated[partition] = span.From
		}
	}
	d.mu.Unlock()

	renewed, err := d.locate(ctx, outdated)
	maps.Copy(valid, renewed)
	return valid, err
}

// applyDecisions bars the events that must stay out, and gives the skipped ones their defect. It
// returns the entries that close the skips among them.
func applyDecisions[R any](decided ledger.Decisions, events []*source.Event[R]) (usedSkips []ledger.Entry) {
	if len(decided) == 0 {
		return nil
	}
	for _, e := range events {
		origin := e.Message.Origin()
		decision := decided[origin]
		e.Barred = decision.Barred()
		if decision.Skips() && e.Storable() {
			e.Defect = event.Defectf(event.CodeSkipped, "an operator skipped it")
		}
		if decision.Skipped {
			usedSkips = append(usedSkips, ledger.CloseSkip(origin))
		}
	}
	return usedSkips
}
