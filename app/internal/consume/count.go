package consume

import (
	"context"
	"log/slog"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// count tells the observer of a batch, and sums up its warnings. It runs after the
// store's commit, so a batch that was retried counts once.
func (l *Loop[R]) count(ctx context.Context, events []*source.Event[R], result batch.Result) {
	report := ports.BatchReport{
		Stream: l.Source.Name, Kinds: map[string]ports.KindReport{},
		Rows: result.Rows, Projects: result.Projects,
	}
	contracts, enums, tombstones, cleared := valueCounts{}, valueCounts{}, valueCounts{}, valueCounts{}
	for i, e := range events {
		kind, outcome := l.Source.KindOf(e.Message.Topic), result.Outcomes[i]
		counts := report.Kinds[kind]
		counts.Add(outcome)
		if e.Meta.UnknownContract != "" {
			counts.UnknownContracts++
			contracts.add(e.Meta.UnknownContract)
		}
		if outcome == event.Tombstone {
			tombstones.add(e.Message.Topic)
		}
		if outcome == event.Applied {
			if value, unknown := unknownEnum(&e.Row); unknown {
				counts.UnknownEnums++
				enums.add(value)
			}
			if e.Meta.ClearedField != "" {
				cleared.add(e.Meta.ClearedField)
			}
			if report.Oldest.IsZero() || e.Meta.Time.Before(report.Oldest) {
				report.Oldest = e.Meta.Time
			}
		}
		report.Kinds[kind] = counts
	}
	contracts.warn(ctx, l.Reporter.Log, "contract-mismatch", "contract_version")
	enums.warn(ctx, l.Reporter.Log, "unknown-enum", "value")
	tombstones.warn(ctx, l.Reporter.Log, "skipped-tombstone", "topic")
	for field, cases := range cleared {
		l.Reporter.Anomaly(ctx, event.AnomalyClearedField, cases, "field", field)
	}
	for anomaly, indexes := range result.Anomalies {
		l.Reporter.Anomaly(ctx, anomaly, len(indexes), "first", events[indexes[0]].Message.Origin().String())
	}
	l.Reporter.Observer.Stored(report)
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
	const maxValues, maxValueBytes = 10, 256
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
