package stacktest

import (
	"testing"
	"time"
)

const (
	// Patience is how long a test waits for anything. It is generous because only a failing test waits it out.
	Patience     = time.Minute
	pollInterval = 20 * time.Millisecond
)

// Eventually polls cond, on the calling goroutine, until it holds. After a
// minute it fails the test, saying that it was waiting for what.
func Eventually(tb testing.TB, what string, cond func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(Patience); !cond(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up after %s waiting for %s", Patience, what)
		}
	}
}
