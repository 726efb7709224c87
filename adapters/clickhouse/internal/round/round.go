// Package round lets the dimensions of a database share the reads of their checks. See ports.WithRound.
package round

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/ports"
)

// Read is one read that can answer many questions. It is safe for concurrent use.
//
// It runs one at a time, and those who come meanwhile share the next. So the slower the server is,
// the fewer statements it gets. In a round, a reading that has just begun will do too. That one
// has each asker's question of the round before, which an idle stream asks again.
type Read[Q comparable, A any] struct {
	db   *database.DB
	read func(context.Context, *database.DB, []Q) (A, error)

	mu sync.Mutex
	// standing has each asker's last question in a round.
	standing map[string]Q
	// last has begun, and next waits for it to end. Either may be nil.
	last, next *reading[Q, A]
}

type reading[Q comparable, A any] struct {
	// questions has one at most of each asker, so that answers cannot mix.
	questions map[string]Q
	inRound   bool
	began     time.Time

	// done is closed once the fields below are set.
	done   chan struct{}
	answer A
	err    error
	// abandoned says that the one who was to read has given up, which tells nothing of the server.
	abandoned bool
}

// NewRead returns a Read of db.
func NewRead[Q comparable, A any](db *database.DB, read func(context.Context, *database.DB, []Q) (A, error)) *Read[Q, A] {
	return &Read[Q, A]{db: db, read: read, standing: map[string]Q{}}
}

// Ask returns an answer that covers question, and must not be changed.
func (r *Read[Q, A]) Ask(ctx context.Context, asker string, question Q) (answer A, err error) {
	for ctx.Err() == nil {
		shared, leads := r.join(ctx, asker, question)
		if leads {
			r.lead(ctx, shared)
		}
		if !wait(ctx, shared.done) || shared.abandoned || !shared.covers(asker, question) {
			continue
		}
		if _, refused := errors.AsType[*native.Exception](shared.err); refused && len(shared.questions) > 1 {
			return r.read(ctx, r.db, []Q{question}) // The fault may be that of another's table.
		}
		return shared.answer, shared.err
	}
	return answer, ctx.Err()
}

func (g *reading[Q, A]) covers(asker string, question Q) bool {
	asked, ok := g.questions[asker]
	return ok && asked == question
}

// join returns the reading to wait for, and whether the caller is to make it.
func (r *Read[Q, A]) join(ctx context.Context, asker string, question Q) (shared *reading[Q, A], leads bool) {
	since, inRound := ports.RoundOf(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	if inRound {
		r.standing[asker] = question
		if r.last != nil && !r.last.began.Before(since) && r.last.covers(asker, question) {
			return r.last, false
		}
	}
	if r.next == nil {
		r.next = &reading[Q, A]{questions: map[string]Q{}, done: make(chan struct{})}
		leads = true
	}
	if _, taken := r.next.questions[asker]; !taken {
		r.next.questions[asker] = question
	}
	r.next.inRound = r.next.inRound || inRound
	return r.next, leads
}

func (r *Read[Q, A]) lead(ctx context.Context, next *reading[Q, A]) {
	defer close(next.done)
	r.mu.Lock()
	before := r.last
	r.mu.Unlock()
	if before != nil {
		wait(ctx, before.done)
	}
	next.answer, next.err = r.read(ctx, r.db, r.begin(next))
	if ctx.Err() == nil {
		return
	}
	next.abandoned = true
	r.mu.Lock()
	defer r.mu.Unlock()
	next.began = time.Time{} // No one joins it again.
}

// begin closes next to more questions, and returns them.
func (r *Read[Q, A]) begin(next *reading[Q, A]) []Q {
	r.mu.Lock()
	defer r.mu.Unlock()
	if next.inRound {
		asked := next.questions
		next.questions = maps.Clone(r.standing)
		maps.Copy(next.questions, asked)
	}
	next.began = time.Now()
	r.last = next
	r.next = nil
	return slices.Collect(maps.Values(next.questions))
}

// wait reports false if ctx ended first.
func wait(ctx context.Context, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-ctx.Done():
		return false
	}
}
