package batch

import (
	"context"
	"errors"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/ports"
)

const (
	// commandWaits is how many waits for a lock a command sits through: about half a minute in all.
	commandWaits = 12
	// waitsPerStep is how many of them have the same timeout.
	waitsPerStep = 3
)

// RetryLockWaits is for a command, which has no consume loop to try again for it. It repeats try
// while that gives up on a lock, and lets saves through in between. The Batch.LockWaits that it
// passes grow slowly, since a whole batch is locked meanwhile.
func RetryLockWaits(ctx context.Context, reporter task.Reporter, try func(lockWaits int) error) error {
	for waits := 0; ; waits++ {
		err := try((waits + waitsPerStep - 1) / waitsPerStep)
		if !errors.Is(err, ports.ErrLockWait) || waits == commandWaits {
			return err
		}
		reporter.Retrying(ctx, err, time.Second)
		if !task.Sleep(ctx, time.Second) {
			return ctx.Err()
		}
	}
}
