package event

import "time"

// Backoff spaces out retries: the wait doubles from Min up to Max.
type Backoff struct{ Min, Max time.Duration }

// After returns the wait that follows the given number of earlier failures.
func (b Backoff) After(failures int) time.Duration {
	wait := b.Min
	for ; failures > 0 && wait < b.Max; failures-- {
		wait *= 2
	}
	return min(wait, b.Max)
}
