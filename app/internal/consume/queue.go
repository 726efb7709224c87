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

// maxHeldBytes bounds what waits in all, since every partition that fails keeps what
// was read of it.
const maxHeldBytes = 3 * batch.MaxBytes

// queue forms batches. A partition is in one batch at a time, which keeps its
// order. One whose batch failed sits out until its retry and is not fetched
// meanwhile, so the others go on and memory stays bounded.
type queue[R any] struct {
	Settings
	parts []*part[R]

	busy    map[ports.Claim]bool // in a batch that is being stored
	failing map[ports.Claim]*retryState
}

func newQueue[R any](settings Settings) *queue[R] {
	return &queue[R]{Settings: settings, busy: map[ports.Claim]bool{}, failing: map[ports.Claim]*retryState{}}
}

func (q *queue[R]) add(parts []*part[R], now time.Time) {
	for _, p := range parts {
		p.arrived = now
	}
	q.parts = append(q.parts, parts...)
}

func (q *queue[R]) blocked(claim ports.Claim) bool {
	return q.failing[claim] != nil && q.failing[claim].blocked
}

func (q *queue[R]) suspected(claim ports.Claim) bool {
	return q.failing[claim] != nil && q.failing[claim].suspected
}

// ready reports whether p may join a batch now.
func (q *queue[R]) ready(p *part[R]) bool {
	return !q.busy[p.claim] && !q.blocked(p.claim) && (!q.suspected(p.claim) || q.roomForSuspect())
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
	return q.heldBytes() >= maxHeldBytes || q.reaches(q.BatchSize, q.ready) || q.reaches(max(readAhead, q.BatchSize), func(p *part[R]) bool {
		return !q.blocked(p.claim) && !q.suspected(p.claim)
	})
}

// heldBytes leaves out the partition that holds most, so that one alone never stops the others.
func (q *queue[R]) heldBytes() int {
	var all, most int
	held := map[ports.Claim]int{}
	for _, p := range q.parts {
		held[p.claim] += p.bytes
		all, most = all+p.bytes, max(most, held[p.claim])
	}
	return all - most
}

// due returns when the next batch is to be stored, if any part is ready.
func (q *queue[R]) due() (time.Time, bool) {
	first := slices.IndexFunc(q.parts, q.ready)
	switch {
	case first < 0:
		return time.Time{}, false
	case q.failing[q.parts[first].claim] != nil, q.reaches(q.BatchSize, q.ready):
		return q.parts[first].arrived, true
	}
	return q.parts[first].arrived.Add(q.FlushAfter), true
}

// alarm fires when take may have something new to give.
func (q *queue[R]) alarm() <-chan time.Time {
	at, ok := q.due()
	for _, t := range q.failing {
		if t.blocked && (!ok || t.retryAt.Before(at)) {
			at, ok = t.retryAt, true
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
	for _, t := range q.failing {
		t.blocked = t.blocked && (flushing || now.Before(t.retryAt))
	}
	if at, ok := q.due(); !ok || !flushing && now.Before(at) {
		return nil
	}

	var taken, rest []*part[R]
	room, size := q.BatchSize, 0
	for _, p := range q.parts {
		if room == 0 || size >= batch.MaxBytes || !q.ready(p) || len(taken) > 0 && q.apart(taken[0].claim, p.claim) {
			rest = append(rest, p)
			continue
		}
		if t := q.failing[p.claim]; len(taken) == 0 && t != nil && t.suspected && t.limit > 0 {
			room = t.limit
		}
		if len(p.events) > room {
			rest = append(rest, p.split(room))
		}
		taken, room, size = append(taken, p), room-len(p.events), size+p.bytes
	}
	q.parts = rest
	for _, p := range taken {
		q.busy[p.claim] = true
	}
	return taken
}
