package replica

import (
	"context"
	"log/slog"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/observe"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// LogBatch writes a line for each event's outcome, and for each rename.
func (h *Handler) LogBatch(ctx context.Context, events []*Event, _ []event.Span, result batch.Result, _ time.Duration) {
	log := h.Reporter.Log
	debug := log.Enabled(ctx, slog.LevelDebug)
	for i, e := range events {
		if debug {
			log.DebugContext(ctx, "consumed", h.attrs(e), observe.Origin(e.Message))
		}
		switch outcome := result.Outcomes[i]; {
		case outcome == event.Dead:
			log.ErrorContext(ctx, "dead-lettered", h.attrs(e), observe.Origin(e.Message), observe.Defect(e.Defect))
		case !debug:
		case outcome == event.Applied:
			log.DebugContext(ctx, "applied", h.attrs(e))
		case outcome == event.Duplicate:
			log.DebugContext(ctx, "skipped-duplicate", h.attrs(e))
		case outcome == event.Stale:
			log.DebugContext(ctx, "skipped-stale", h.attrs(e))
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
