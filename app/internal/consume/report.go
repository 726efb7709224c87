package consume

import (
	"context"
	"log/slog"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// report tells the observer of a batch, and sums up its warnings. It runs after the
// store's commit, so a batch that was retried counts once.
func (m *member[R]) report(ctx context.Context, events []*source.Event[R], result batch.Result[R]) {
	report := ports.BatchReport{Stream: m.source.Name, Kinds: map[string]ports.KindReport{}, Rows: result.Rows, Projects: result.Projects}
	contracts := valueCounts{}
	enums := valueCounts{}
	tombstones := valueCounts{}
	for _, e := range events {
		kind := m.source.KindOf(e.Message.Topic)
		counts := report.Kinds[kind]
		counts.Add(e.Outcome)
		if e.Meta.UnknownContract != "" {
			counts.UnknownContracts++
			contracts.add(e.Meta.UnknownContract)
		}
		if e.Outcome == event.Tombstone {
			tombstones.add(e.Message.Topic)
		}
		if e.Outcome == event.Applied {
			if e.Meta.UnknownEnum != nil {
				counts.UnknownEnums++
				enums.add(*e.Meta.UnknownEnum)
			}
			if report.Oldest.IsZero() || e.Meta.Time.Before(report.Oldest) {
				report.Oldest = e.Meta.Time
			}
		}
		report.Kinds[kind] = counts
	}

	contracts.warn(ctx, m.Reporter.Log, "contract-mismatch", "contract_version")
	enums.warn(ctx, m.Reporter.Log, "unknown-enum", "value")
	tombstones.warn(ctx, m.Reporter.Log, "skipped-tombstone", "topic")
	for anomaly, cases := range result.Anomalies {
		m.Reporter.Anomaly(ctx, anomaly, len(cases), "first", cases[0].Message.Origin().String())
	}
	m.Reporter.Observer.Stored(report)
}

// valueCounts sums a warning that could repeat for every event.
type valueCounts map[string]int

func (c valueCounts) add(value string) {
	const (
		maxValues     = 10
		maxValueBytes = 256
	)
	value = value[:min(len(value), maxValueBytes)]
	if _, seen := c[value]; !seen && len(c) >= maxValues {
		value = "(others)"
	}
	c[value]++
}

func (c valueCounts) warn(ctx context.Context, log *slog.Logger, message, key string) {
	for value, events := range c {
		log.WarnContext(ctx, message, key, value, "events", events)
	}
}
