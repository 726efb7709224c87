package event

import (
	"time"

	"github.com/google/uuid"
)

// Partition is one partition of a topic. A topic that is deleted and created again
// has another TopicID, so its partitions count as new ones.
type Partition struct {
	Topic   string
	TopicID uuid.UUID
	Index   int32
}

// Positions holds the next offset to read in each partition. A missing
// partition reads as 0, which means its start.
type Positions map[Partition]int64

// Span is the offsets of a partition from From up to, but excluding, To.
// Compaction and transactions leave offsets that hold no message.
type Span struct {
	Partition Partition
	From, To  int64
	// Rewritten says that the broker lost the log's tail, so that offsets from
	// From on no longer mean what they did.
	Rewritten bool
}

// Advance returns the positions after spans, which are in order within each
// partition. It reports false if a span starts past its position: the store has
// then lost events that it once held, and the consumer must go back for them.
func (p Positions) Advance(spans []Span) (Positions, bool) {
	next := make(Positions, len(spans))
	for _, span := range spans {
		at, seen := next[span.Partition]
		if !seen {
			at = p[span.Partition]
		}
		if at < span.From {
			return nil, false
		}
		if span.Rewritten || at < span.To {
			at = span.To
		}
		next[span.Partition] = at
	}
	return next, true
}

// Capped returns p with every position lowered to at most that in limit.
func (p Positions) Capped(limit Positions) Positions {
	capped := make(Positions, len(p))
	for partition, at := range p {
		capped[partition] = min(at, limit[partition])
	}
	return capped
}

// Rest returns the part of a partition's bounds that a consumer at these
// positions has yet to read. A position outside the bounds means the start.
func (p Positions) Rest(bounds Span) Span {
	if at := p[bounds.Partition]; at >= bounds.From && at <= bounds.To {
		bounds.From = at
	}
	return bounds
}

// Lag is what topics hold that is not stored yet.
type Lag struct {
	// Offsets is an upper bound on the number of events: compaction may have removed some.
	Offsets int64
	// Oldest is since when the oldest has waited, or zero.
	Oldest time.Time
}

// Add counts offsets that have waited since a time.
func (l *Lag) Add(offsets int64, since time.Time) {
	l.Offsets += offsets
	if l.Oldest.IsZero() || since.Before(l.Oldest) {
		l.Oldest = since
	}
}
