package app

import (
	"context"
	"log/slog"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func (r *replica) logStored(ctx context.Context, items []*handbookItem, _ []event.Span, done written) {
	debug := r.log.Enabled(ctx, slog.LevelDebug)
	for _, it := range items {
		if debug {
			r.log.DebugContext(ctx, "consumed", r.eventAttr(it), originAttr(it.message))
		}
		switch {
		case it.outcome == event.Dead:
			r.log.ErrorContext(ctx, "dead-lettered", r.eventAttr(it), originAttr(it.message), defectAttr(it.defect))
		case !debug:
		case it.outcome == event.Applied:
			r.log.DebugContext(ctx, "applied", r.eventAttr(it))
		case it.outcome == event.Duplicate:
			r.log.DebugContext(ctx, "skipped-duplicate", r.eventAttr(it))
		case it.outcome == event.Stale:
			r.log.DebugContext(ctx, "skipped-stale", r.eventAttr(it))
		}
	}
	for rename, projects := range done.refresh.byRename {
		r.log.InfoContext(ctx, "name-refreshed", r.eventAttr(done.refresh.causes[rename.Cause]), "projects", projects)
	}
}

func (r *replica) eventAttr(it *handbookItem) slog.Attr {
	kind, version := r.kinds[it.message.Topic], slog.Int64("version", it.row.Version)
	if kind == handbook.Region {
		version = slog.Time("version", it.row.LastEventAt())
	}
	return slog.Group("", "message_id", it.meta.MessageID, "kind", kind.String(), "id", it.row.ID, version)
}

func originAttr(m *event.Message) slog.Attr {
	return slog.Group("", "topic", m.Topic, "partition", m.Partition, "offset", m.Offset)
}

func defectAttr(d *event.Defect) slog.Attr {
	return slog.Group("", "code", string(d.Code), "reason", d.Reason)
}
