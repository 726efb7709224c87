package ledger

import (
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// OpenStarts returns the starts at which the copy found a backlog, unless they are Closed.
func OpenStarts(starts []Entry) []Entry {
	return slices.DeleteFunc(slices.Clone(starts), func(start Entry) bool { return start.Closed || start.End <= start.Origin.Offset })
}

// BacklogEnds returns where the first backlog ends in each partition whose start is open.
func BacklogEnds(starts []Entry) event.Positions {
	ends := event.Positions{}
	for _, start := range OpenStarts(starts) {
		span := start.Span()
		ends[span.Partition] = max(ends[span.Partition], span.To)
	}
	return ends
}

// FirstBacklog returns what bounds still hold of the first backlog, beyond stored. A partition in
// which the copy has not begun counts whole: another instance may be about to begin there.
func FirstBacklog(bounds []event.Span, stored event.Positions, starts []Entry) []event.Span {
	begun := WithStarts(stored, starts)
	ends := BacklogEnds(starts)
	var backlog []event.Span
	for _, span := range bounds {
		if at, ok := begun[span.Partition]; ok {
			span.From = max(span.From, at)
			span.To = min(span.To, ends[span.Partition])
		}
		if span.From < span.To {
			backlog = append(backlog, span)
		}
	}
	return backlog
}
