package ingest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// frontiers keeps the frontier of each partition that this instance consumes.
type frontiers struct {
	mu         sync.Mutex
	partitions map[event.Partition]*partition
	// raised is when the table's latest time was last read, and rest how long that holds.
	raised time.Time
	rest   time.Duration
}

var errHeld = errors.New("a batch from before the rebalance is still storing the partition")

// partition has a Frontier that only the batch which holds it touches.
type partition struct {
	*dimension.Frontier
	held bool
	// unseen is the first offset that neither this consumer nor an earlier one can have stored.
	unseen int64
	// from and latest are what the next batch is to Raise it with.
	from   int64
	latest time.Time
}

// Resume implements consume.Handler.
func (h *Handler[R]) Resume(ctx context.Context, start, stored event.Positions) error {
	entries, err := h.State.Entries(ctx, ledger.Frontier)
	if err != nil {
		return err
	}
	latest, ends, err := h.readLatest(ctx)
	if err != nil {
		return err
	}
	saved := ledger.Frontiers(entries)
	var begun []ledger.Entry
	for p := range start {
		if _, known := saved[p]; !known {
			saved[p] = firstFrontier(stored, latest)
			begun = append(begun, ledger.FrontierAt(p, saved[p]))
		}
	}
	// Once a batch is stored, the table no longer tells which rows came before the partition.
	if err := h.State.Record(ctx, begun...); err != nil {
		return err
	}

	h.frontiers.mu.Lock()
	defer h.frontiers.mu.Unlock()
	if h.frontiers.partitions == nil {
		h.frontiers.partitions = map[event.Partition]*partition{}
	}
	for p := range start {
		frontier := dimension.NewFrontier(stored[p], saved[p])
		frontier.Raise(ends[p], latest)
		h.frontiers.partitions[p] = &partition{Frontier: frontier, unseen: ends[p]}
	}
	h.frontiers.raised = time.Now()
	return nil
}

// firstFrontier returns that of a partition which has none saved. In a copy that has consumed before,
// as with a recreated topic or an added partition, all rows come before it. In a new copy any rows
// are a rebuild's or a predecessor's, and may be of the very events that are about to be read.
func firstFrontier(stored event.Positions, latest time.Time) time.Time {
	for _, position := range stored {
		if position > 0 && !latest.IsZero() {
			return latest
		}
	}
	return time.Unix(0, 0)
}

// Refresh implements consume.Handler. It takes in the times of the rows that others have
// written: a replay, a repair, an edit by hand, or an entity's former partition.
func (h *Handler[R]) Refresh(ctx context.Context, _ event.Positions) error {
	// restFactor keeps a large table from being read all the time.
	const restFactor = 100
	if !h.frontiers.due(h.RefreshEvery) {
		return nil
	}
	began := time.Now()
	latest, ends, err := h.readLatest(ctx)
	if err != nil {
		return err
	}

	h.frontiers.mu.Lock()
	defer h.frontiers.mu.Unlock()
	for p, known := range h.frontiers.partitions {
		if end, exists := ends[p]; exists {
			known.from = end
			known.latest = latest
		}
	}
	h.frontiers.raised = time.Now()
	h.frontiers.rest = min(restFactor*time.Since(began), time.Minute)
	return nil
}

// readLatest returns the table's latest time, and then the topic's ends. In that order, no event
// from the ends on can be in a row that it has seen.
func (h *Handler[R]) readLatest(ctx context.Context) (time.Time, event.Positions, error) {
	latest, err := h.Store.LatestTime(ctx)
	if err != nil {
		return time.Time{}, nil, fmt.Errorf("read the table's latest time: %w", err)
	}
	bounds, err := h.Stream.Bounds(ctx)
	ends := event.Positions{}
	for _, span := range bounds {
		ends[span.Partition] = span.To
	}
	return latest, ends, err
}

func (f *frontiers) due(every time.Duration) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return time.Since(f.raised) >= max(every, f.rest)
}

// held are the frontiers of one batch, by the index of their partition.
type held map[int32]heldFrontier

type heldFrontier struct {
	*partition
	// last is the partition's last span in the batch.
	last event.Span
	// firstUnseen is the partition's unseen before the batch.
	firstUnseen int64
}

func (f *frontiers) hold(spans []event.Span) (held, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	taken := held{}
	for _, span := range spans {
		p := f.partitions[span.Partition]
		if p.held {
			return nil, errHeld
		}
		taken[span.Partition.Index] = heldFrontier{partition: p, last: span, firstUnseen: p.unseen}
	}
	for _, p := range taken {
		p.held = true
		p.unseen = max(p.unseen, p.last.To)
		p.Raise(p.from, p.latest)
	}
	return taken, nil
}

func (f *frontiers) release(taken held) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range taken {
		p.held = false
	}
}

// pass moves the frontiers over a stored batch, and returns the times to save.
func (h held) pass(partitionOf func(offer int) int32, offers []dimension.Offer, steps []dimension.Step) map[event.Partition]time.Time {
	times := make(map[event.Partition]time.Time, len(h))
	if len(h) == 0 {
		return times
	}
	// A partition's offers come in runs.
	for from := 0; from < len(offers); {
		to := from + 1
		for to < len(offers) && partitionOf(to) == partitionOf(from) {
			to++
		}
		h[partitionOf(from)].Pass(offers[from:to], steps[from:to])
		from = to
	}
	for _, frontier := range h {
		frontier.Reach(frontier.last.To)
		times[frontier.last.Partition] = frontier.Latest()
	}
	return times
}
