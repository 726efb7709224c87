package outbox

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Writer adds events to the outbox, in one transaction.
type Writer struct {
	on    session.Session
	wrote bool
}

// NewWriter returns the writer of a transaction.
func NewWriter(on session.Session) Writer { return Writer{on: on} }

// Enqueue implements ports.SaveTx.
func (w *Writer) Enqueue(ctx context.Context, events ...event.Outgoing) error {
	if slices.ContainsFunc(events, func(e event.Outgoing) bool { return len(e.Payload) == 0 }) {
		return event.Defectf(event.CodeStoreRefused, "an outgoing event has no Payload")
	}
	if slices.ContainsFunc(events, func(e event.Outgoing) bool { return e.AggregateID == uuid.Nil }) {
		return event.Defectf(event.CodeStoreRefused, "an outgoing event has no AggregateID")
	}
	if len(events) == 0 {
		return nil
	}
	type outgoing = event.Outgoing
	now := time.Now()
	_, err := w.on.Exec(ctx, `
		INSERT INTO {schema}.pinsync_outbox (message_id, aggregate_id, version, occurred_at,
			topic, aggregate_type, traceparent, tracestate, correlation_id, payload)
		SELECT unnest($1::uuid[]), unnest($2::uuid[]), unnest($3::bigint[]), unnest($4::timestamptz[]),
			unnest($5::text[]), unnest($6::text[]), unnest($7::text[]), unnest($8::text[]), unnest($9::text[]), unnest($10::bytea[])`,
		session.UUIDColumn(events, func(*outgoing) uuid.UUID { return uuid.New() }),
		session.UUIDColumn(events, func(e *outgoing) uuid.UUID { return e.AggregateID }),
		session.Column(events, func(e *outgoing) int64 { return e.Version }),
		session.Column(events, func(e *outgoing) time.Time {
			if e.OccurredAt.IsZero() {
				return now
			}
			return e.OccurredAt
		}),
		session.Column(events, func(e *outgoing) string { return e.Topic }),
		session.Column(events, func(e *outgoing) string { return e.AggregateType }),
		session.Column(events, func(e *outgoing) string { return e.Trace.Parent }),
		session.Column(events, func(e *outgoing) string { return e.Trace.State }),
		session.Column(events, func(e *outgoing) string { return e.Trace.CorrelationID }),
		session.Column(events, func(e *outgoing) []byte { return e.Payload }))
	w.wrote = true
	return err
}
