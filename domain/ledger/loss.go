package ledger

import (
	"maps"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// StartAt returns the entry that says where a copy begins in a partition that is new to it: at
// the log's start, or at the group's offset if retention has passed that. It tells a loss from a
// log that was trimmed before the first run.
func StartAt(bounds event.Span, committed int64) Entry {
	first := bounds.From
	if committed > 0 {
		first = min(first, committed)
	}
	return Entry{Key: offsetKey(Start, bounds.Partition, first), End: bounds.To}
}

// WithStarts returns stored, with each position raised to its partition's start.
func WithStarts(stored event.Positions, starts []Entry) event.Positions {
	positions := event.Positions{}
	maps.Copy(positions, stored)
	for _, start := range starts {
		partition := start.Span().Partition
		positions[partition] = max(positions[partition], start.Origin.Offset)
	}
	return positions
}

// Lose returns the entry of a loss.
func Lose(span event.Span) Entry {
	return Entry{Key: offsetKey(Loss, span.Partition, span.From), End: span.To}
}

// Accept returns the entry of a loss that is no longer reported.
func Accept(span event.Span) Entry {
	entry := Lose(span)
	entry.Closed = true
	return entry
}

// Span returns the offsets of a Loss, or the first backlog of a Start.
func (e Entry) Span() event.Span {
	partition := event.Partition{Topic: e.Origin.Topic, TopicID: e.TopicID, Index: e.Origin.Partition}
	return event.Span{Partition: partition, From: e.Origin.Offset, To: e.End}
}

func offsetKey(kind Kind, p event.Partition, offset int64) Key {
	return Key{Kind: kind, Origin: event.Origin{Topic: p.Topic, Partition: p.Index, Offset: offset}, TopicID: p.TopicID}
}

// Losses are the offsets that retention removed before they were stored, except those that an
// operator has accepted.
type Losses struct {
	// Recorded have an entry, and Fresh have none yet.
	Recorded, Fresh []event.Span
}

// All returns both sorts.
func (l Losses) All() []event.Span { return slices.Concat(l.Recorded, l.Fresh) }

// FindLosses holds the offsets that retention has removed against a copy's positions, which
// come from WithStarts, and its Loss entries. A partition with no position has lost nothing: the
// copy begins wherever the log does.
func FindLosses(removed []event.Span, positions event.Positions, entries []Entry) Losses {
	known := slices.SortedFunc(slices.Values(entries), func(a, b Entry) int { return compareOrigins(a.Origin, b.Origin) })
	var losses Losses
	for _, entry := range known {
		if !entry.Closed {
			losses.Recorded = append(losses.Recorded, entry.Span())
		}
	}
	for _, span := range removed {
		if at, begun := positions[span.Partition]; begun {
			span.From = max(span.From, at)
			losses.Fresh = append(losses.Fresh, uncovered(span, known)...)
		}
	}
	return losses
}

// uncovered returns the parts of span that no loss covers yet. After a restore, a span
// can begin before a loss that is known.
func uncovered(span event.Span, known []Entry) []event.Span {
	var parts []event.Span
	for _, entry := range known {
		loss := entry.Span()
		if loss.Partition != span.Partition || loss.From >= span.To {
			continue
		}
		if span.From < loss.From {
			parts = append(parts, event.Span{Partition: span.Partition, From: span.From, To: loss.From})
		}
		span.From = max(span.From, loss.To)
	}
	if span.From < span.To {
		parts = append(parts, span)
	}
	return parts
}
