package kafka

import "sync/atomic"

// These count the bytes of inflated messages. A consumer holds about three shares at a time: a
// response, its caller's queue, and the batches that are being stored.
const (
	// budgetBytes is divided among the consumers that have a backlog.
	budgetBytes = 8 << 20
	// minShare holds a thousand usual events, so that inserts do not shrink.
	minShare = 512 << 10
)

// budget keeps the memory of a Broker's consumers from growing with their number. None ever waits
// for it, so a stream that is stuck cannot hold up another.
type budget struct{ busy atomic.Int64 }

// share is one consumer's part of a budget.
type share struct {
	budget *budget
	// busy says that the consumer counts in the budget. Only the goroutine that polls uses it.
	busy  bool
	bytes atomic.Int64
}

// newShare begins with the least, since all streams may be about to meet a backlog.
func (b *budget) newShare() *share {
	s := &share{budget: b}
	s.bytes.Store(minShare)
	return s
}

func (s *share) size() int { return int(s.bytes.Load()) }

// resize takes how many bytes the consumer has fetched and not yet committed, and reports whether
// its size has changed. It grows by doubling, so that those who begin together find each other in time.
func (s *share) resize(outstanding int64) bool {
	s.setBusy(outstanding >= minShare/2)
	next := int64(minShare)
	if s.busy {
		next = max(minShare, min(2*s.bytes.Load(), budgetBytes/s.budget.busy.Load()))
	}
	return s.bytes.Swap(next) != next
}

func (s *share) setBusy(busy bool) {
	switch {
	case busy && !s.busy:
		s.budget.busy.Add(1)
	case s.busy && !busy:
		s.budget.busy.Add(-1)
	}
	s.busy = busy
}

// fetchBytes returns the limits of a fetch and of a partition in it. They count compressed bytes,
// and what does not fit the share once inflated is fetched again.
func (s *share) fetchBytes() (all, partition int32) {
	all = int32(min(s.size()/4, 1<<20)) //nolint:gosec // It is at most 1 MiB.
	return all, all / 2
}
