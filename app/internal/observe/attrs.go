package observe

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Origin returns the log attributes that say where m came from.
func Origin(m *event.Message) slog.Attr {
	return slog.Group("", "topic", m.Topic, "partition", m.Partition, "offset", m.Offset)
}

// Partition returns the log attributes of p.
func Partition(p event.Partition) slog.Attr {
	return slog.Group("", "topic", p.Topic, "partition", p.Index)
}

// Defect returns the log attributes of d.
func Defect(d *event.Defect) slog.Attr {
	return slog.Group("", "code", string(d.Code), "reason", d.Reason)
}

// Offsets returns "partition:first-last" for each partition among spans of one topic.
func Offsets(spans []event.Span) string {
	ranges := map[int32]event.Span{}
	for _, span := range spans {
		if earlier, seen := ranges[span.Partition.Index]; seen {
			span.From = earlier.From
		}
		ranges[span.Partition.Index] = span
	}
	var texts []string
	for _, index := range slices.Sorted(maps.Keys(ranges)) {
		texts = append(texts, fmt.Sprintf("%d:%d-%d", index, ranges[index].From, ranges[index].To-1))
	}
	return strings.Join(texts, " ")
}
