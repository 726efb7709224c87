// Package task is what every use case that runs for long shares: it waits, retries, ends
// gracefully, and reports all that to the host's logger and observer.
package task

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Reporter reports for one stream, or for the relay.
type Reporter struct {
	Name     string
	Log      *slog.Logger
	Observer ports.Observer

	defectLines, outcomeLines *lineLimit
}

// NewReporter returns a Reporter. The logger and the observer may be nil.
func NewReporter(name string, log *slog.Logger, observer ports.Observer) Reporter {
	if observer == nil {
		observer = ports.NopObserver{}
	}
	return Reporter{
		Name: name, Log: cmp.Or(log, slog.Default()).With("stream", name), Observer: observer,
		defectLines: &lineLimit{perMinute: defectsPerMinute}, outcomeLines: &lineLimit{perMinute: outcomesPerMinute},
	}
}

// Span starts the span of a step. The caller ends it with the step's result.
func (r Reporter) Span(ctx context.Context, step string, links ...event.Trace) (context.Context, func(error)) {
	return r.Observer.Span(ctx, r.Name, step, links)
}

// Retrying reports a failure, unless shutting down is what caused it.
func (r Reporter) Retrying(ctx context.Context, err error, wait time.Duration, attrs ...any) {
	if ctx.Err() == nil {
		r.Observer.Retrying(r.Name)
		r.Log.ErrorContext(ctx, "failed", append([]any{"error", err, "retry_in", wait.Round(time.Millisecond).String()}, attrs...)...)
	}
}

// anomalyMeanings tell an operator what to do.
var anomalyMeanings = map[event.Anomaly]string{
	event.AnomalyOutranked:     "a lower version has replaced a higher one by its own later time; verify says how to decide",
	event.AnomalyForeignMember: "another program is in the consumer group, so the stream stays out of it",
}

// Anomaly logs and counts cases of an anomaly.
func (r Reporter) Anomaly(ctx context.Context, anomaly event.Anomaly, cases int, attrs ...any) {
	r.Log.WarnContext(ctx, string(anomaly), append(attrs, "cases", cases, "meaning", anomalyMeanings[anomaly])...)
	r.Observer.Anomaly(r.Name, anomaly, cases)
}

// Lost logs and counts offsets that retention removed before they were stored.
func (r Reporter) Lost(ctx context.Context, span event.Span) {
	r.Log.ErrorContext(ctx, "lost", PartitionAttr(span.Partition), "from", span.From, "offsets", span.To-span.From)
	r.Observer.Lost(r.Name, span.To-span.From)
}
