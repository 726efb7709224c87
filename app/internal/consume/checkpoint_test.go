package consume

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// journal is a store that notes its writes.
type journal struct {
	ports.Store
	positions event.Positions
	writes    []string
}

func (j *journal) Positions(context.Context, string) (event.Positions, error) {
	return j.positions, nil
}

func (j *journal) SavePositions(_ context.Context, _ string, positions event.Positions) error {
	j.positions = positions
	j.writes = append(j.writes, fmt.Sprint("position ", positions[event.Partition{}]))
	return nil
}

func (j *journal) Record(_ context.Context, _ string, entries []ledger.Entry) error {
	j.writes = append(j.writes, fmt.Sprint("frontier ", ledger.Frontiers(entries)[event.Partition{}].Unix()))
	return nil
}

func TestAFrontierThatMovedIsRecordedBeforeItsPosition(t *testing.T) {
	store := &journal{}
	c := newCheckpointer(state.Group{Store: store})
	var offset int64
	for _, frontiers := range [][]time.Time{{{}}, {time.Unix(1, 0), time.Unix(2, 0)}, {time.Unix(2, 0)}, {time.Unix(3, 0)}} {
		for _, frontier := range frontiers {
			c.add([]storedSpan{{claim: heldClaim{}, span: event.Span{From: offset, To: offset + 1}, frontier: frontier}})
			offset++
		}
		if _, err := c.checkpoint(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{"position 1", "frontier 2", "position 3", "position 4", "frontier 3", "position 5"}
	if !slices.Equal(store.writes, want) {
		t.Errorf("got %q, want %q", store.writes, want)
	}
}
