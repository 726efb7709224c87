package task

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/ports"
)

// maxRoundSpread is how far apart streams may come to a round, and still share its reads.
const maxRoundSpread = 250 * time.Millisecond

// UntilRound returns the time to the next multiple of every on the clock. Streams that know nothing
// of each other thus check at the same moment.
func UntilRound(every time.Duration) time.Duration {
	now := time.Now()
	return now.Truncate(every).Add(every).Sub(now)
}

// AwaitRound sleeps until the next round, and reports false if ctx ended first.
func AwaitRound(ctx context.Context, every time.Duration) bool { return Sleep(ctx, UntilRound(every)) }

// InRound returns the context for the reads of a round that has just begun. Their answers may be a
// moment old, so what they show to be wrong is read again before anything is done about it.
func InRound(ctx context.Context, every time.Duration) context.Context {
	return ports.WithRound(ctx, time.Now().Add(-min(every/4, maxRoundSpread)))
}
