package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

func (t *table[R]) logStored(ctx context.Context, items []*item[R], spans []event.Span, done written) {
	t.log.InfoContext(ctx, "consumed", "topic", spans[0].Partition.Topic, "offsets", offsetRanges(spans), "size", len(items))
	for _, it := range items {
		if it.defect != nil {
			t.log.ErrorContext(ctx, "skipped-poison", "id", it.row.Key().String(), originAttr(it.message), defectAttr(it.defect))
		}
	}
	if done.rows > 0 {
		t.log.InfoContext(ctx, "flushed", "rows", done.rows, "duration", done.took.Round(time.Microsecond).String())
	}
}

// offsetRanges returns "partition:first-last" for each partition of a batch.
func offsetRanges(spans []event.Span) string {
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
