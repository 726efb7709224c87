// Package batch is the one write by which events reach a store, whether the consumer, a
// replay or a rebuild brings them.
package batch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// ErrStoreBehind means that the store has lost events which the consumer is past.
var ErrStoreBehind = errors.New("the store is behind the consumer")

// Purpose says why a batch is written, and so which stored rows it may replace.
type Purpose uint8

const (
	// Consume applies events that follow each other on their topic.
	Consume Purpose = iota
	// Replay applies events out of turn, on the consumer's terms.
	Replay
	// Repair ignores the inbox, and overwrites a damaged row of the same version.
	Repair
	// Overwrite is Repair, whatever version is stored.
	Overwrite
)

// Batch is events to write together.
type Batch[R any] struct {
	Events  []*source.Event[R]
	Purpose Purpose
	// Spans are the offsets that a consumed batch covers.
	Spans []event.Span
	// DryRun finds the outcomes and stores nothing.
	DryRun bool
	// LockWaits raises the time for which the batch may wait for a lock: it counts the
	// waits that it has given up.
	LockWaits int
	// BeforeWrite, unless it is nil, comes before each try, when more events may have defects.
	BeforeWrite func(context.Context) error
}

// Writer is one sort of store.
type Writer[R any] interface {
	// Write gives every event its Outcome, and a refused one its Defect. It returns ErrStoreBehind
	// if the store lacks what came before the batch's spans.
	Write(ctx context.Context, b Batch[R]) (Result[R], error)
}

// Result is what a write did.
type Result[R any] struct {
	// Rows and Projects count what was written.
	Rows, Projects int
	Renames        []Rename[R]
	// Anomalies has the events in which each was seen.
	Anomalies map[event.Anomaly][]*source.Event[R]
	// Frontiers has the latest time that a dimension has stored of each partition, after this batch.
	Frontiers map[event.Partition]time.Time
	// LookedUp says that a dimension had to read stored rows. A read costs about the same for
	// many events as for few, so the consumer then forms larger batches.
	LookedUp bool
}

// NoteAnomaly adds to Anomalies the events at indexes.
func (r *Result[R]) NoteAnomaly(anomaly event.Anomaly, events []*source.Event[R], indexes []int) {
	if len(indexes) == 0 {
		return
	}
	if r.Anomalies == nil {
		r.Anomalies = map[event.Anomaly][]*source.Event[R]{}
	}
	r.Anomalies[anomaly] = Pick(events, indexes)
}

// Rename counts the projects that one event gave a new name.
type Rename[R any] struct {
	Cause    *source.Event[R]
	Projects int
}

// Refusals are some of the events that a store will not take, by their index in a try.
type Refusals map[int]*event.Defect

func (r Refusals) Error() string { return fmt.Sprintf("the store refused %d events", len(r)) }

// IsRefusal reports whether err may be about the data of some event.
func IsRefusal(err error) bool {
	_, refused := errors.AsType[*event.Defect](err)
	_, objected := errors.AsType[*ports.Objection](err)
	return refused || objected
}

// Settle tries the storable events until the store has taken all that it does not refuse. A try
// either stores its events and sets their outcomes, or returns an error.
func (b Batch[R]) Settle(ctx context.Context, try func(events []*source.Event[R]) (Result[R], error)) (Result[R], error) {
	for {
		if b.BeforeWrite != nil {
			if err := b.BeforeWrite(ctx); err != nil {
				return Result[R]{}, err
			}
		}
		storable := b.storable()
		result, err := try(storable)
		refusals, refused := errors.AsType[Refusals](err)
		switch {
		case err == nil:
			return result, nil
		case !refused:
			return Result[R]{}, fmt.Errorf("store a batch: %w", err)
		}
		for i, defect := range refusals {
			storable[i].Defect = defect
		}
	}
}

// storable returns the events to offer to the store, and gives the others their outcomes.
func (b Batch[R]) storable() []*source.Event[R] {
	storable := make([]*source.Event[R], 0, len(b.Events))
	for _, e := range b.Events {
		switch {
		case e.Storable():
			storable = append(storable, e)
		case e.Defect != nil:
			e.Outcome = event.Dead
		case e.Barred:
			e.Outcome = event.Stale
		default:
			e.Outcome = event.Tombstone
		}
	}
	return storable
}

// Pick returns the items at indexes.
func Pick[T any](items []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for n, i := range indexes {
		picked[n] = items[i]
	}
	return picked
}
