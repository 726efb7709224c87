package task

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Turns lets one caller work at a time, in the order of their arrival. The zero value works.
//
// Callers poll rather than wake each other, so that tests in separate synctest bubbles can share it.
type Turns struct {
	mu      sync.Mutex
	issued  int
	tickets []int
}

// Take waits for the caller's turn, which lasts until it calls done.
func (t *Turns) Take(ctx context.Context, poll time.Duration) (done func(), err error) {
	ticket := t.issue()
	done = func() { t.leave(ticket) }
	for !t.isFirst(ticket) {
		if !Sleep(ctx, poll) {
			done()
			return nil, ctx.Err()
		}
	}
	return done, nil
}

func (t *Turns) issue() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.issued++
	t.tickets = append(t.tickets, t.issued)
	return t.issued
}

func (t *Turns) isFirst(ticket int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.tickets[0] == ticket
}

func (t *Turns) leave(ticket int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tickets = slices.DeleteFunc(t.tickets, func(other int) bool { return other == ticket })
}
