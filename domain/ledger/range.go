package ledger

import (
	"cmp"
	"math"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// maxGap is the most offsets between two events that RangesOf still reads as one range.
const maxGap = 16

// Range is the offsets of a partition from First to Last, both included.
type Range struct {
	Topic       string
	Partition   int32
	First, Last int64
}

// Contains reports whether origin lies in r.
func (r Range) Contains(origin event.Origin) bool {
	return origin.Topic == r.Topic && origin.Partition == r.Partition && r.First <= origin.Offset && origin.Offset <= r.Last
}

// Of reports whether r lies in p.
func (r Range) Of(p event.Partition) bool { return r.Topic == p.Topic && r.Partition == p.Index }

// Within returns the offsets that r shares with span, and reports whether there are any.
func (r Range) Within(span event.Span) (Range, bool) {
	r.First = max(r.First, span.From)
	r.Last = min(r.Last, span.To-1)
	return r, r.Of(span.Partition) && r.First <= r.Last
}

// RangesOf returns ranges that hold all of origins, and little else.
func RangesOf(origins []event.Origin) []Range {
	sorted := slices.SortedFunc(slices.Values(origins), compareOrigins)
	var ranges []Range
	for _, origin := range sorted {
		if n := len(ranges); n > 0 && ranges[n-1].reaches(origin) {
			ranges[n-1].Last = origin.Offset
			continue
		}
		ranges = append(ranges, Range{Topic: origin.Topic, Partition: origin.Partition, First: origin.Offset, Last: origin.Offset})
	}
	return ranges
}

// reaches takes an origin that does not sort before r. An offset comes from a header, and
// may be any number, so the distance is unsigned.
func (r Range) reaches(origin event.Origin) bool {
	return origin.Topic == r.Topic && origin.Partition == r.Partition && uint64(origin.Offset-r.Last) <= maxGap
}

// RangesFrom returns each partition's offsets from its position on.
func RangesFrom(start event.Positions) []Range {
	var ranges []Range
	for partition, first := range start {
		ranges = append(ranges, Range{Topic: partition.Topic, Partition: partition.Index, First: first, Last: math.MaxInt64})
	}
	return ranges
}

func compareOrigins(a, b event.Origin) int {
	return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Offset, b.Offset))
}
