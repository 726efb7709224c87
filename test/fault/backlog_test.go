package fault

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// awaitCatchUp waits for as long as the backlog shrinks, because its size depends on
// the length of the run and on the machine. It asks less often than stacktest.Eventually
// would, since each question starts a process that competes with the instances.
func (r *rig) awaitCatchUp(ctx context.Context) {
	began := time.Now()
	most, least, shrank := 0, math.MaxInt, began
	for ; least > 0; time.Sleep(500 * time.Millisecond) {
		waiting, err := r.backlog(ctx)
		if err == nil && waiting < least {
			most, least, shrank = max(most, waiting), waiting, time.Now()
		}
		if time.Since(shrank) > stacktest.Patience {
			r.t.Fatalf("the backlog has not shrunk for %s (%v):\n%s", stacktest.Patience, err, r.command("status"))
		}
	}
	r.t.Logf("%d offsets and outbox rows waited, and took %s", most, time.Since(began).Round(time.Second))
}

// backlog is what `pinsync status` says is waiting.
func (r *rig) backlog(ctx context.Context) (int, error) {
	var status struct {
		Streams []struct{ Topics []struct{ Lag int } }
		Outbox  struct{ Backlog int }
	}
	result, err := r.binary.Run(ctx, r.direct, "status", "--json")
	if err != nil {
		return 0, err
	}
	if err := json.Unmarshal([]byte(result.Stdout), &status); err != nil {
		return 0, fmt.Errorf("%w: %s", err, result.Stderr)
	}
	waiting := status.Outbox.Backlog
	for _, stream := range status.Streams {
		for _, topic := range stream.Topics {
			waiting += topic.Lag
		}
	}
	return waiting, nil
}
