package observe

import (
	"context"
	"log/slog"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// anomalyMeanings tell an operator what to do.
var anomalyMeanings = map[event.Anomaly]string{
	event.AnomalyReusedMessageID: "a newer version came with a MessageId that its record had used, and was skipped; rebuild applies it",
	event.AnomalyOutranked:       "a higher version lost to a lower one with a later time; rebuild mends it",
	event.AnomalyClearedField:    "an optional field had the wrong type and was stored as absent",
	event.AnomalyForeignMember:   "another program is in the consumer group, and the two take partitions from each other",
}

// Anomaly logs and counts cases of an anomaly.
func (r Reporter) Anomaly(ctx context.Context, anomaly event.Anomaly, cases int, attrs ...any) {
	r.Log.WarnContext(ctx, string(anomaly), append(attrs, "cases", cases, "meaning", anomalyMeanings[anomaly])...)
	if observer, ok := r.Observer.(ports.IntegrityObserver); ok {
		observer.Anomaly(r.Name, anomaly, cases)
	}
}

// Lost logs and counts offsets that retention removed before they were stored.
func (r Reporter) Lost(ctx context.Context, span event.Span) {
	r.Log.ErrorContext(ctx, "lost", Partition(span.Partition), "from", span.From, "offsets", span.To-span.From)
	if observer, ok := r.Observer.(ports.IntegrityObserver); ok {
		observer.Lost(r.Name, span.To-span.From)
	}
}

// Verified logs and reports the result of a periodic audit.
func (r Reporter) Verified(ctx context.Context, drift int64, complete bool) {
	level := slog.LevelInfo
	if !complete {
		level = slog.LevelWarn
	}
	r.Log.Log(ctx, level, "verified", "drift", drift, "complete", complete)
	if observer, ok := r.Observer.(ports.IntegrityObserver); ok {
		observer.Verified(r.Name, drift, time.Now())
	}
}
