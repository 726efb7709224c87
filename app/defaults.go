package app

import (
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/retry"
)

const (
	defaultCheckEvery = 2 * time.Second
	// defaultConcurrency keeps the store busy with one batch while we prepare another.
	defaultConcurrency = 2
)

// Backoff spaces out retries: the wait doubles from Min up to Max.
type Backoff struct {
	Min time.Duration // default 1 s
	Max time.Duration // default 60 s
}

func (b Backoff) withDefaults() retry.Backoff {
	return retry.Backoff{Min: positiveOr(b.Min, time.Second), Max: positiveOr(b.Max, time.Minute)}
}

func positiveOr[N int | time.Duration](n, fallback N) N {
	if n > 0 {
		return n
	}
	return fallback
}
