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

// lookUpBatch is how many events of a backlog may share one look-up.
const lookUpBatch = 32_000

// queue forms batches. A partition is in one batch at a time, which keeps its
// order. One whose batch failed sits out until its retry. It is not polled meanwhile
// and lets go of its events, so the others go on and memory stays bounded.
type queue[R any] struct {
	Settings
	parts []*part[R]
	// maxBytes bounds what waits, and one batch.
	maxBytes int
	// lookedUp is the last batch's batch.Result.LookedUp.
	lookedUp bool

	busy    map[ports.Claim]int // the bytes that each has in a batch which is being stored
	failing map[ports.Claim]*retryState
}

func newQueue[R any](settings Settings) *queue[R] {
	return &queue[R]{Settings: settings, maxBytes: batch.MaxBytes, busy: map[ports.Claim]int{}, failing: map[ports.Claim]*retryState{}}
}

func (q *queue[R]) add(parts []*part[R], now time.Time) {
	for _, p := range parts {
		p.arrived = now
		if state := q.failing[p.claim]; state != nil && state.readsOn {
			state.readsOn = false
			p.claim.Pause()
		}
	}
	q.parts = append(q.parts, parts...)
}

func (q *queue[R]) isBusy(claim ports.Claim) bool {
	_, busy := q.busy[claim]
	return busy
}

func (q *queue[R]) blocked(claim ports.Claim) bool {
	return q.failing[claim] != nil && q.failing[claim].blocked
}

func (q *queue[R]) suspected(claim ports.Claim) bool {
	return q.failing[claim] != nil && q.failing[claim].suspected
}

// ready reports whether p may join a batch now.
func (q *queue[R]) ready(p *part[R]) bool {
	return !q.isBusy(p.claim) && !q.blocked(p.claim) && (!q.suspected(p.claim) || q.roomForSuspect())
}

// roomForSuspect keeps one batch free for the partitions that are well.
func (q *queue[R]) roomForSuspect() bool {
	room := max(1, q.Concurrency-1)
	for claim := range q.busy {
		if q.suspected(claim) {
			room--
		}
	}
	return room > 0
}

// apart reports whether two partitions must not share a batch.
func (q *queue[R]) apart(a, b ports.Claim) bool {
	return a != b && (q.suspected(a) || q.suspected(b) || q.RetryApart && (q.failing[a] != nil || q.failing[b] != nil))
}

// reaches reports whether the matching parts hold at least n events, or maxBytes.
func (q *queue[R]) reaches(n int, matches func(*part[R]) bool) bool {
	var events, size int
	for _, p := range q.parts {
		if matches(p) {
			events += len(p.offsets)
			size += p.bytes
		}
	}
	return events >= n || size >= q.maxBytes
}

// capacity is the most events in a batch. One is due at BatchSize, however many it could hold.
func (q *queue[R]) capacity() int {
	if q.lookedUp {
		return max(q.BatchSize, lookUpBatch)
	}
	return q.BatchSize
}

// full reports whether reading more would only use memory.
func (q *queue[R]) full() bool {
	healthy := func(p *part[R]) bool { return q.failing[p.claim] == nil }
	ready := func(p *part[R]) bool { return healthy(p) && q.ready(p) }
	return q.overShare() || q.reaches(q.capacity(), ready) || q.reaches(max(readAhead, q.capacity()), healthy)
}

// shed lets go of the events of the failing partitions that are in no batch. Call it once every batch
// that can start has been taken, so that a retry which follows at once has kept its events.
func (q *queue[R]) shed() {
	if len(q.failing) == 0 {
		return
	}
	var kept []*part[R]
	last := map[ports.Claim]*part[R]{}
	for _, p := range q.parts {
		if q.failing[p.claim] != nil && !q.isBusy(p.claim) {
			p.letGo()
			if before := last[p.claim]; before != nil && before.absorb(p) {
				continue
			}
			last[p.claim] = p
		}
		kept = append(kept, p)
	}
	q.parts = kept
}

// overShare keeps a stream that has only a small share of the memory to one full batch at a time,
// with no reading ahead.
func (q *queue[R]) overShare() bool {
	var storing int
	for _, bytes := range q.busy {
		storing += bytes
	}
	return q.maxBytes < batch.MaxBytes && storing >= q.maxBytes/2
}

// due returns when the next batch is to be stored, if any part is ready.
func (q *queue[R]) due() (time.Time, bool) {
	first := slices.IndexFunc(q.parts, q.ready)
	switch {
	case first < 0, q.overShare():
		return time.Time{}, false
	case q.failing[q.parts[first].claim] != nil, q.reaches(q.BatchSize, q.ready):
		return q.parts[first].arrived, true
	}
	return q.parts[first].arrived.Add(q.FlushAfter), true
}

// alarm fires when take may have something new to give.
func (q *queue[R]) alarm() <-chan time.Time {
	at, ok := q.due()
	for _, state := range q.failing {
		if state.blocked && (!ok || state.retryAt.Before(at)) {
			at = state.retryAt
			ok = true
		}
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
	for _, state := range q.failing {
		state.blocked = state.blocked && (flushing || now.Before(state.retryAt))
	}
	if at, ok := q.due(); !ok || !flushing && now.Before(at) {
		return nil
	}

	var taken, rest []*part[R]
	var size int
	room := q.capacity()
	for _, p := range q.parts {
		if room == 0 || size >= q.maxBytes || !q.ready(p) || len(taken) > 0 && q.apart(taken[0].claim, p.claim) {
			rest = append(rest, p)
			continue
		}
		if state := q.failing[p.claim]; len(taken) == 0 && state != nil && state.suspected && state.limit > 0 {
			room = state.limit
		}
		if len(p.offsets) > room {
			rest = append(rest, p.split(room))
		}
		taken = append(taken, p)
		room -= len(p.offsets)
		size += p.bytes
	}
	q.parts = rest
	for _, p := range taken {
		q.busy[p.claim] += p.bytes
	}
	return taken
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
