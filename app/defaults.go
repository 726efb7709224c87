package app

import (
	"cmp"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

const (
	defaultCheckEvery  = 2 * time.Second
	defaultVerifyEvery = 24 * time.Hour
	// checksPerChore is how many checks pass between two rounds of a chore, such as counting the rows.
	checksPerChore = 5
	// defaultConcurrency keeps the store busy with one batch while we prepare another.
	defaultConcurrency = 2
)

// Backoff spaces out retries: the wait doubles from Min, by default 1 s, up to Max, by default 60 s.
type Backoff = event.Backoff

func backoffWithDefaults(b Backoff) Backoff {
	return Backoff{Min: cmp.Or(b.Min, time.Second), Max: cmp.Or(b.Max, time.Minute)}
}
