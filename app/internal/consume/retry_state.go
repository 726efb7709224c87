package consume

import (
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/retry"
)

// narrowAfter is how many failures pass before a partition's own events are suspected.
const narrowAfter = 4

// failure says how a batch failed.
type failure struct {
	// lockWait is that of a store which is well, but has a row that someone holds.
	lockWait bool
	// ownFault may be that of an event: the store answers, yet does not take the batch.
	ownFault bool
	// shared says that other partitions were in the batch.
	shared bool
}

// retryState is kept for a partition from a failed batch until the partition has no events waiting.
// Each has its own backoff. If the fault may be one event's, the partition's batches
// are halved until that event stands alone, so that those before it are stored, it holds
// no lock of theirs, and the log can name it.
type retryState struct {
	failures int
	// blocked keeps it out of batches until retryAt.
	blocked bool
	retryAt time.Time
	// suspected keeps it apart from other partitions, and limit, unless 0, bounds its next batch.
	suspected bool
	limit     int
}

// fail notes a failed batch that had so many of the partition's events, and returns
// the wait until the next.
func (t *retryState) fail(f failure, events int, backoff retry.Backoff) time.Duration {
	t.suspected = f.lockWait || f.ownFault && t.failures >= narrowAfter
	narrowing := t.suspected && (f.shared || events > 1)
	if narrowing && !f.shared {
		t.limit = events / 2
	}
	switch {
	case narrowing && f.lockWait:
		return 0
	case narrowing:
		return backoff.After(0)
	}
	t.failures++
	if f.lockWait {
		return backoff.After(min(t.failures-1, 2)) // a lock may be let go at any moment
	}
	return backoff.After(t.failures - 1)
}
