package consume

import (
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/ports"
)

// failed puts a batch back, blocks the partitions concerned, and returns the time
// until the first of them is tried again.
func (q *queue[R]) failed(parts, concerned []*part[R], f failure, now time.Time) time.Duration {
	q.parts = slices.Concat(parts, q.parts)
	for _, p := range parts {
		delete(q.busy, p.claim)
	}
	events := map[ports.Claim]int{}
	for _, p := range concerned {
		events[p.claim] += len(p.events)
	}

	f.shared = len(events) > 1
	soonest := q.Retry.Max
	for claim, n := range events {
		if q.failing[claim] == nil {
			q.failing[claim] = new(retryState)
			claim.Pause()
		}
		t := q.failing[claim]
		wait := t.fail(f, n, q.Retry)
		t.blocked, t.retryAt, soonest = true, now.Add(wait), min(soonest, wait)
	}
	return soonest
}

// stored resumes those of a batch's partitions that have nothing left waiting.
func (q *queue[R]) stored(parts []*part[R]) {
	for _, p := range parts {
		delete(q.busy, p.claim)
		t := q.failing[p.claim]
		if t == nil {
			continue
		}
		// The fault may have passed, so the rest is tried whole.
		if t.limit = 0; !slices.ContainsFunc(q.parts, func(other *part[R]) bool { return other.claim == p.claim }) {
			p.claim.Resume()
			delete(q.failing, p.claim)
		}
	}
}

// retryNow ends every wait.
func (q *queue[R]) retryNow() {
	for _, t := range q.failing {
		t.retryAt = time.Time{}
	}
}

// dropRevoked forgets partitions that are now another member's work.
func (q *queue[R]) dropRevoked() {
	// Ask first and drop afterwards: a claim revoked midway would otherwise leave a gap.
	revoked := map[ports.Claim]bool{}
	for _, p := range q.parts {
		if p.claim.Revoked() {
			revoked[p.claim] = true
			delete(q.failing, p.claim)
		}
	}
	q.parts = slices.DeleteFunc(q.parts, func(p *part[R]) bool { return revoked[p.claim] })
}
