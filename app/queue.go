package app

import (
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

const (
	// maxBatchBytes closes a batch of large messages early, to bound memory.
	maxBatchBytes = 32 << 20
	// readAhead is how many messages may wait behind their partitions' batches
	// while the queue looks for some of another partition.
	readAhead = 10_000
)

// part is a run of one partition's messages.
type part[R any] struct {
	claim   ports.Claim
	span    event.Span
	items   []*item[R]
	bytes   int
	arrived time.Time
}

// split leaves p its first n items and returns the rest.
func (p *part[R]) split(n int) *part[R] {
	at := p.items[n].message.Offset
	rest := &part[R]{
		claim: p.claim, span: event.Span{Partition: p.span.Partition, From: at, To: p.span.To},
		items: p.items[n:], bytes: p.bytes * (len(p.items) - n) / len(p.items), arrived: p.arrived,
	}
	p.items, p.span.To, p.bytes = p.items[:n], at, p.bytes-rest.bytes
	return rest
}

// queue forms batches. A partition is in one batch at a time, which keeps its
// order. One whose batch failed sits out until the next retry and is not fetched
// meanwhile, so the others go on and memory stays bounded.
type queue[R any] struct {
	*streamSettings

	parts    []*part[R]
	busy     map[ports.Claim]bool // in a batch that is being stored
	paused   map[ports.Claim]bool // not fetched until its parts are stored
	blocked  map[ports.Claim]bool // not tried until retryAt
	retryAt  time.Time
	failures int
}

func newQueue[R any](settings *streamSettings) *queue[R] {
	return &queue[R]{
		streamSettings: settings,
		busy:           map[ports.Claim]bool{}, paused: map[ports.Claim]bool{}, blocked: map[ports.Claim]bool{},
	}
}

func (q *queue[R]) add(parts []*part[R], now time.Time) {
	for _, p := range parts {
		p.arrived = now
		for _, it := range p.items {
			p.bytes += len(it.message.Value)
		}
	}
	q.parts = append(q.parts, parts...)
}

// ready reports whether p may join a batch now.
func (q *queue[R]) ready(p *part[R]) bool { return !q.busy[p.claim] && !q.blocked[p.claim] }

// apart reports whether two partitions must not share a batch.
func (q *queue[R]) apart(a, b ports.Claim) bool {
	return q.retryApart && a != b && (q.paused[a] || q.paused[b])
}

// holds reports whether the chosen parts reach so many items, or the limit in bytes.
func (q *queue[R]) holds(items int, chosen func(*part[R]) bool) bool {
	var bytes int
	for _, p := range q.parts {
		if chosen(p) {
			items, bytes = items-len(p.items), bytes+p.bytes
		}
	}
	return items <= 0 || bytes >= maxBatchBytes
}

// full reports whether reading more would only use memory.
func (q *queue[R]) full() bool {
	return q.holds(q.batchSize, q.ready) ||
		q.holds(max(readAhead, q.batchSize), func(p *part[R]) bool { return !q.blocked[p.claim] })
}

// due returns when the next batch is to be stored, if any part is ready.
func (q *queue[R]) due() (time.Time, bool) {
	first := slices.IndexFunc(q.parts, q.ready)
	switch {
	case first < 0:
		return time.Time{}, false
	case q.holds(q.batchSize, q.ready):
		return q.parts[first].arrived, true
	}
	return q.parts[first].arrived.Add(q.linger), true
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

	var batch, rest []*part[R]
	room := q.batchSize
	for _, p := range q.parts {
		switch {
		case room == 0 || !q.ready(p) || len(batch) > 0 && q.apart(batch[0].claim, p.claim):
			rest = append(rest, p)
			continue
		case len(p.items) > room:
			rest = append(rest, p.split(room))
		}
		batch, room = append(batch, p), room-len(p.items)
	}
	q.parts = rest
	for _, p := range batch {
		q.busy[p.claim] = true
	}
	return batch
}

// failed puts a batch back, holds up the partitions concerned, and returns the
// time until they are tried again.
func (q *queue[R]) failed(batch, concerned []*part[R], now time.Time) time.Duration {
	q.parts = slices.Concat(batch, q.parts)
	for _, p := range batch {
		delete(q.busy, p.claim)
	}
	if len(q.blocked) == 0 {
		q.retryAt = now.Add(q.retry.after(q.failures))
		q.failures++
	}
	for _, p := range concerned {
		p.claim.Pause()
		q.paused[p.claim], q.blocked[p.claim] = true, true
	}
	return max(0, q.retryAt.Sub(now))
}

// stored resumes those of a batch's partitions that have nothing left waiting.
func (q *queue[R]) stored(batch []*part[R]) {
	for _, p := range batch {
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
	// One answer for each claim: a part dropped between two that stay would be a gap.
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
