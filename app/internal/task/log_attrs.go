package task

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// OriginAttr returns the log attributes that say where m came from.
func OriginAttr(m *event.Message) slog.Attr {
	return slog.Group("", "topic", m.Topic, "partition", m.Partition, "offset", m.Offset)
}

// PartitionAttr returns the log attributes of p.
func PartitionAttr(p event.Partition) slog.Attr {
	return slog.Group("", "topic", p.Topic, "partition", p.Index)
}

// DefectAttr returns the log attributes of d.
func DefectAttr(d *event.Defect) slog.Attr {
	attrs := []any{"code", string(d.Code), "reason", d.Reason}
	if d.Stack != "" {
		attrs = append(attrs, "stack", d.Stack)
	}
	return slog.Group("", attrs...)
}

// TraceAttr returns the log attribute of t's id, or none.
func TraceAttr(t event.Trace) slog.Attr {
	if id := t.ID(); id != "" {
		return slog.String("trace_id", id)
	}
	return slog.Attr{}
}

// Offsets returns "partition:first-last" for each partition among spans of one topic.
func Offsets(spans []event.Span) string {
	return ranges(spans, func(p event.Partition) string { return fmt.Sprint(p.Index) })
}

// Spans returns "topic:partition:first-last" for each partition among spans.
func Spans(spans []event.Span) string {
	return ranges(spans, func(p event.Partition) string { return fmt.Sprintf("%s:%d", p.Topic, p.Index) })
}

func ranges(spans []event.Span, name func(event.Partition) string) string {
	joined := map[event.Partition]event.Span{}
	for _, span := range spans {
		if earlier, seen := joined[span.Partition]; seen {
			span.From = earlier.From
		}
		joined[span.Partition] = span
	}
	partitions := slices.SortedFunc(maps.Keys(joined), func(a, b event.Partition) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Index, b.Index))
	})
	var texts []string
	for _, p := range partitions {
		texts = append(texts, fmt.Sprintf("%s:%d-%d", name(p), joined[p].From, joined[p].To-1))
	}
	return strings.Join(texts, " ")
}
