package replica

import (
	"context"
	"log/slog"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/observe"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

var outcomeMessages = map[event.Outcome]string{event.Applied: "applied", event.Duplicate: "skipped-duplicate", event.Stale: "skipped-stale"}

// LogBatch writes a line for each event's outcome, and for each rename.
func (h *Handler) LogBatch(ctx context.Context, events []*Event, _ []event.Span, result batch.Result, _ time.Duration) {
	log := h.Reporter.Log
	h.Reporter.Defects.Log(ctx, log, source.Defects(events), func(i int) {
		log.ErrorContext(ctx, "dead-lettered", h.attrs(events[i]), observe.Origin(events[i].Message), observe.Defect(events[i].Defect))
	})
	if log.Enabled(ctx, slog.LevelDebug) {
		for i, e := range events {
			log.DebugContext(ctx, "consumed", h.attrs(e), observe.Origin(e.Message))
			if message, ok := outcomeMessages[result.Outcomes[i]]; ok {
				log.DebugContext(ctx, message, h.attrs(e))
			}
		}
	}
	for _, rename := range result.Renames {
		log.InfoContext(ctx, "name-refreshed", h.attrs(events[rename.Cause]), "projects", rename.Projects)
	}
}

func (h *Handler) attrs(e *Event) slog.Attr {
	kind, version := h.Kinds[e.Message.Topic], slog.Int64("version", e.Row.Version)
	if kind == handbook.Region {
		version = slog.Time("version", e.Row.LastEventAt())
	}
	return slog.Group("", "message_id", e.Meta.MessageID, "kind", kind.String(), "id", e.Row.ID, version)
}
