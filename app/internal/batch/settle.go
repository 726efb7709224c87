// Package batch is the protocol between a store's handler and those who give it
// events: the consume loop, a replay and a rebuild.
package batch

import (
	"context"
	"errors"
	"fmt"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// MaxBytes closes a batch of large messages early, to bound memory.
const MaxBytes = 8 << 20

// ErrStoreBehind means that the store has lost events which the consumer is past.
var ErrStoreBehind = errors.New("the store is behind the consumer")

// Result is what a write did.
type Result struct {
	// Outcomes has an entry for each event.
	Outcomes []event.Outcome
	// Rows and Projects count what was written.
	Rows, Projects int
	Renames        []Rename
	// Anomalies has the indexes of the events in which each was seen.
	Anomalies map[event.Anomaly][]int
}

// NoteAnomaly adds to Anomalies.
func (r *Result) NoteAnomaly(anomaly event.Anomaly, indexes []int) {
	if len(indexes) == 0 {
		return
	}
	if r.Anomalies == nil {
		r.Anomalies = map[event.Anomaly][]int{}
	}
	r.Anomalies[anomaly] = append(r.Anomalies[anomaly], indexes...)
}

// Rename counts the projects that one event gave a new name.
type Rename struct {
	// Cause is the index of the event.
	Cause    int
	Projects int
}

// Write stores events, or returns Refusals. It does not change them.
type Write[R any] func(ctx context.Context, events []*source.Event[R]) (Result, error)

// Refusals are the events that a store will not take, by index. The rest of the
// batch may not be stored yet, and must be written again.
type Refusals map[int]*event.Defect

func (r Refusals) Error() string { return fmt.Sprintf("the store refused %d events", len(r)) }

// Settle brings every event to an outcome. It gives a refused event its Defect, and
// writes the rest again.
func Settle[R any](ctx context.Context, events []*source.Event[R], write Write[R]) (Result, error) {
	for {
		offered, indexes := make([]*source.Event[R], 0, len(events)), make([]int, 0, len(events))
		outcomes := make([]event.Outcome, len(events))
		for i, e := range events {
			switch {
			case e.Defect != nil:
				outcomes[i] = event.Dead
			case e.Overruled:
				outcomes[i] = event.Stale
			case !e.Storable():
				outcomes[i] = event.Tombstone
			default:
				offered, indexes = append(offered, e), append(indexes, i)
			}
		}

		result, err := write(ctx, offered)
		if refusals, refused := errors.AsType[Refusals](err); refused {
			for i, defect := range refusals {
				offered[i].Defect = defect
			}
			continue
		} else if err != nil {
			return Result{}, err
		}

		for i, outcome := range result.Outcomes {
			outcomes[indexes[i]] = outcome
		}
		for i, rename := range result.Renames {
			result.Renames[i].Cause = indexes[rename.Cause]
		}
		for _, cases := range result.Anomalies {
			for n, i := range cases {
				cases[n] = indexes[i]
			}
		}
		result.Outcomes = outcomes
		return result, nil
	}
}
