// Package replica writes the handbook: its transaction, the search for refused events, and the
// name refresh that carries a rename into the projects.
package replica

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

type (
	decoded = source.Event[handbook.Record]
	result  = batch.Result[handbook.Record]
)

// Handler applies events to the replica.
type Handler struct {
	Store  ports.ReplicaStore
	Decode ports.HandbookDecoder
	Group  string
	// Kinds gives the kind of each topic's records.
	Kinds    map[string]handbook.Kind
	InboxTTL time.Duration
	// ConflictWait spaces out the attempts of a name refresh that loses to edits.
	ConflictWait event.Backoff
	Reporter     task.Reporter

	backlog firstBacklog
	// lookedUp says that the inbox has been read since its marks were last indexed.
	lookedUp atomic.Bool
}

// Validated returns decode with the replica's validation.
func Validated(decode ports.HandbookDecoder, kinds map[string]handbook.Kind) source.Decoder[handbook.Record] {
	return func(m event.Message, record *handbook.Record, horizon time.Time) (meta event.Metadata, err error) {
		kind := kinds[m.Topic]
		*record, meta, err = decode(kind, m)
		record.Kind = kind
		if err != nil {
			return meta, err
		}
		return meta, record.Validate(horizon)
	}
}

// Decoder returns the stream's decoder, which does not depend on the store.
func (h *Handler) Decoder(context.Context) (source.Decoder[handbook.Record], string, error) {
	return Validated(h.Decode, h.Kinds), "", nil
}

var outcomeMessages = map[event.Outcome]string{event.Applied: "applied", event.Duplicate: "skipped-duplicate", event.Stale: "skipped-stale"}

// LogBatch writes a line for each event's outcome, and for each rename.
func (h *Handler) LogBatch(ctx context.Context, b batch.Batch[handbook.Record], written result, _ time.Duration) {
	log := h.Reporter.Log
	h.Reporter.LogDefects(ctx, source.Defects(b.Events), func(i int) {
		e := b.Events[i]
		log.ErrorContext(ctx, "dead-lettered", h.attrs(e), task.OriginAttr(e.Message), task.DefectAttr(e.Defect))
	})
	h.Reporter.LogOutcomes(ctx, b.Spans, source.Outcomes(b.Events), func(i int, level slog.Level) {
		e := b.Events[i]
		attrs := h.attrs(e)
		log.LogAttrs(ctx, level, "consumed", attrs, task.OriginAttr(e.Message))
		if message, ok := outcomeMessages[e.Outcome]; ok {
			log.LogAttrs(ctx, level, message, attrs)
		}
	})
	for _, rename := range written.Renames {
		log.InfoContext(ctx, "name-refreshed", h.attrs(rename.Cause), "projects", rename.Projects)
	}
}

func (h *Handler) attrs(e *decoded) slog.Attr {
	kind := h.Kinds[e.Message.Topic]
	version := slog.Int64("version", e.Row.Version)
	if kind == handbook.Region {
		version = slog.Time("version", e.Row.LastEventAt())
	}
	return slog.Group("", "message_id", e.Meta.MessageID, "kind", kind.String(), "id", e.Row.ID, version, task.TraceAttr(e.Meta.Trace))
}
