package app

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// maxLoggedValues bounds the distinct values that one batch warns of.
const maxLoggedValues = 10

// reportStored logs and counts a batch. It runs after the store's commit, so a
// batch that was retried counts once.
func (s *Stream[R]) reportStored(ctx context.Context, items []*item[R], spans []event.Span, done written) {
	report := ports.BatchReport{
		Stream: s.name, Kinds: map[string]ports.KindReport{},
		Rows: done.rows, Projects: done.refresh.projects,
	}
	contracts, enums, tombstones := valueCounts{}, valueCounts{}, valueCounts{}
	for _, it := range items {
		kind := s.kindOf(it.message.Topic)
		counts := report.Kinds[kind]
		counts.Add(it.outcome)
		if it.meta.UnknownContract != "" {
			counts.UnknownContracts++
			contracts.add(it.meta.UnknownContract)
		}
		if it.outcome == event.Tombstone {
			tombstones.add(it.message.Topic)
		}
		if it.outcome == event.Applied {
			if value, unknown := unknownEnum(&it.row); unknown {
				counts.UnknownEnums++
				enums.add(value)
			}
			if report.Oldest.IsZero() || it.meta.Time.Before(report.Oldest) {
				report.Oldest = it.meta.Time
			}
		}
		report.Kinds[kind] = counts
	}

	s.sink.logStored(ctx, items, spans, done)
	s.warnOf(ctx, "contract-mismatch", "contract_version", contracts)
	s.warnOf(ctx, "unknown-enum", "value", enums)
	s.warnOf(ctx, "skipped-tombstone", "topic", tombstones)
	s.observer.Stored(report)
}

func unknownEnum[R any](row *R) (value string, unknown bool) {
	if e, ok := any(row).(dimension.Enumerator); ok {
		return e.UnknownEnum()
	}
	return "", false
}

// valueCounts sums a warning that could repeat for every event.
type valueCounts map[string]int

func (c valueCounts) add(value string) {
	const maxValueBytes = 256
	value = value[:min(len(value), maxValueBytes)]
	if _, seen := c[value]; !seen && len(c) >= maxLoggedValues {
		value = "(others)"
	}
	c[value]++
}

func (r reporter) warnOf(ctx context.Context, message, key string, counts valueCounts) {
	for value, events := range counts {
		r.log.WarnContext(ctx, message, key, value, "events", events)
	}
}
