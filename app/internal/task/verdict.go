package task

import (
	"sync"

	"github.com/pin-chessboard/pinsync/domain/definition"
)

// Verdict remembers how a repeated check has gone. The zero value works, and it is safe for concurrent use.
type Verdict struct {
	mu            sync.Mutex
	last, refusal error
	passed        bool
}

// Note takes the result of a check.
func (v *Verdict) Note(err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.last = err
	v.passed = v.passed || err == nil
	if err == nil || definition.IsRefusal(err) {
		v.refusal = err
	}
}

// Refusal returns what only an operator can mend, or nil. An outage neither makes nor ends one.
func (v *Verdict) Refusal() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.refusal
}

// Failure returns the last check's error, or nil.
func (v *Verdict) Failure() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.last
}

// Passed reports whether a check has ever passed.
func (v *Verdict) Passed() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.passed
}
