package ledger

import (
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// FrontierAt returns the entry that says how late the times are which a partition has stored.
func FrontierAt(partition event.Partition, latest time.Time) Entry {
	return Entry{Key: offsetKey(Frontier, partition, 0), End: latest.UnixNano()}
}

// Frontiers returns the time of each partition that has a Frontier among entries.
func Frontiers(entries []Entry) map[event.Partition]time.Time {
	times := map[event.Partition]time.Time{}
	for _, entry := range entries {
		times[entry.Span().Partition] = time.Unix(0, entry.End).UTC()
	}
	return times
}

// CountEntities returns the Census entry.
func CountEntities(entities int64) Entry { return Entry{Key: Key{Kind: Census}, End: entities} }

// Entities returns the number in the Census among entries, or 0.
func Entities(entries []Entry) int64 {
	if len(entries) == 0 {
		return 0
	}
	return entries[0].End
}

// Trimmed reports whether some partition no longer starts where the copy began.
func Trimmed(bounds []event.Span, starts []Entry) bool {
	began := WithStarts(nil, starts)
	return slices.ContainsFunc(bounds, func(span event.Span) bool { return span.From > began[span.Partition] })
}
