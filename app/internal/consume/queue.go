package consume

import (
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/ports"
)

// readAhead is how many events may wait behind their partitions' batches while the
// queue looks for some of another partition.
const readAhead = 10_000

// queue forms batches. A partition is in one batch at a time, which keeps its
// order. One whose batch failed sits out until the next retry and is not fetched
// meanwhile, so the others go on and memory stays bounded.
type queue[R any] struct {
	Settings
	parts []*part[R]

	busy     map[ports.Claim]bool // in a batch that is being stored
	paused   map[ports.Claim]bool // not fetched until its parts are stored
	blocked  map[ports.Claim]bool // not tried until retryAt
	retryAt  time.Time
	failures int
}

func newQueue[R any](settings Settings) *queue[R] {
	return &queue[R]{
		Settings: settings,
		busy:     map[ports.Claim]bool{}, paused: map[ports.Claim]bool{}, blocked: map[ports.Claim]bool{},
	}
}

func (q *queue[R]) add(parts []*part[R], now time.Time) {
	for _, p := range parts {
		p.arrived = now
	}
	q.parts = append(q.parts, parts...)
}

// ready reports whether p may join a batch now.
func (q *queue[R]) ready(p *part[R]) bool { return !q.busy[p.claim] && !q.blocked[p.claim] }

// apart reports whether two partitions must not share a batch.
func (q *queue[R]) apart(a, b ports.Claim) bool {
	return q.RetryApart && a != b && (q.paused[a] || q.paused[b])
}

// reaches reports whether the matching parts hold at least n events, or batch.MaxBytes.
func (q *queue[R]) reaches(n int, matches func(*part[R]) bool) bool {
	var events, size int
	for _, p := range q.parts {
		if matches(p) {
			events, size = events+len(p.events), size+p.bytes
		}
	}
	return events >= n || size >= batch.MaxBytes
}

// full reports whether reading more would only use memory.
func (q *queue[R]) full() bool {
	return q.reaches(q.BatchSize, q.ready) ||
		q.reaches(max(readAhead, q.BatchSize), func(p *part[R]) bool { return !q.blocked[p.claim] })
}

// due returns when the next batch is to be stored, if any part is ready.
func (q *queue[R]) due() (time.Time, bool) {
	first := slices.IndexFunc(q.parts, q.ready)
	switch {
	case first < 0:
		return time.Time{}, false
	case q.reaches(q.BatchSize, q.ready):
		return q.parts[first].arrived, true
	}
	return q.parts[first].arrived.Add(q.FlushAfter), true
}

// alarm fires when take may have something new to give.
func (q *queue[R]) alarm() <-chan time.Time {
	at, ok := q.due()
	if len(q.blocked) > 0 && (!ok || q.retryAt.Before(at)) {
		at, ok = q.retryAt, true
	}
	if !ok {
		return nil
	}
	return time.After(time.Until(at))
}

// take removes and returns a batch if one is due. When flushing, one is due however
// small it is, and none that failed is tried again.
func (q *queue[R]) take(now time.Time, flushing bool) []*part[R] {
	q.dropRevoked()
	if !flushing && !now.Before(q.retryAt) {
		clear(q.blocked)
	}
	if at, ok := q.due(); !ok || !flushing && now.Before(at) {
		return nil
	}
	var taken, rest []*part[R]
	room := q.BatchSize
	for _, p := range q.parts {
		switch {
		case room == 0 || !q.ready(p) || len(taken) > 0 && q.apart(taken[0].claim, p.claim):
			rest = append(rest, p)
			continue
		case len(p.events) > room:
			rest = append(rest, p.split(room))
		}
		taken, room = append(taken, p), room-len(p.events)
	}
	q.parts = rest
	for _, p := range taken {
		q.busy[p.claim] = true
	}
	return taken
}

// failed puts a batch back, blocks the partitions concerned, and returns the time
// until they are tried again.
func (q *queue[R]) failed(parts, concerned []*part[R], now time.Time) time.Duration {
	q.parts = slices.Concat(parts, q.parts)
	for _, p := range parts {
		delete(q.busy, p.claim)
	}
	if len(q.blocked) == 0 {
		q.retryAt = now.Add(q.Retry.After(q.failures))
		q.failures++
	}
	for _, p := range concerned {
		p.claim.Pause()
		q.paused[p.claim], q.blocked[p.claim] = true, true
	}
	return max(0, q.retryAt.Sub(now))
}

// stored resumes those of a batch's partitions that have nothing left waiting.
func (q *queue[R]) stored(parts []*part[R]) {
	for _, p := range parts {
		delete(q.busy, p.claim)
		if q.paused[p.claim] && !slices.ContainsFunc(q.parts, func(other *part[R]) bool { return other.claim == p.claim }) {
			p.claim.Resume()
			delete(q.paused, p.claim)
		}
	}
	if len(q.paused) == 0 {
		q.failures = 0
	}
}

// dropRevoked forgets partitions that are now another member's work.
func (q *queue[R]) dropRevoked() {
	// Ask first and drop afterwards: a claim revoked midway would otherwise leave a gap.
	revoked := map[ports.Claim]bool{}
	for _, p := range q.parts {
		if p.claim.Revoked() {
			revoked[p.claim] = true
			delete(q.paused, p.claim)
			delete(q.blocked, p.claim)
		}
	}
	q.parts = slices.DeleteFunc(q.parts, func(p *part[R]) bool { return revoked[p.claim] })
}
