package operate

import (
	"context"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/observe"
	"github.com/pin-chessboard/pinsync/app/internal/retry"
	"github.com/pin-chessboard/pinsync/app/internal/source"
)

const (
	// firstChore is the longest wait for a chore's first run, or for a retry. Without it, an
	// instance that is restarted often would never run a chore that is due rarely.
	firstChore    = time.Minute
	bookmarkEvery = time.Hour
)

// Chores are the work that one instance of a stream does from time to time.
type Chores struct {
	// Leads reports whether this is that instance.
	Leads      func() bool
	CheckEvery time.Duration
	Reporter   observe.Reporter
}

// VerifyEvery audits the stream until ctx ends.
func (o *Operator[R]) VerifyEvery(ctx context.Context, c Chores, every time.Duration) {
	c.repeat(ctx, every, func() error {
		report, err := o.Verify(ctx, &source.Meter{})
		if err != nil {
			return fmt.Errorf("verify: %w", err)
		}
		c.Reporter.Verified(ctx, report.Drift(), report.Complete())
		return nil
	})
}

// KeepBookmark moves the dead letters' bookmark until ctx ends. Replay and Discard move it
// too, but not those of the first release, which had no bookmark.
func (o *Operator[R]) KeepBookmark(ctx context.Context, c Chores) {
	c.repeat(ctx, bookmarkEvery, func() error {
		if err := o.Letters.MoveBookmark(ctx); err != nil && ctx.Err() == nil {
			c.Reporter.Log.DebugContext(ctx, "the dead letters' bookmark was not moved", "error", err)
		}
		return nil // an old bookmark only makes commands slower
	})
}

func (c Chores) repeat(ctx context.Context, every time.Duration, chore func() error) {
	for wait := min(every, firstChore); retry.Sleep(ctx, wait); {
		if wait = c.CheckEvery; !c.Leads() {
			continue
		}
		wait = every
		if err := chore(); err != nil {
			wait = min(every, firstChore)
			c.Reporter.Retrying(ctx, err, wait)
		}
	}
}
