package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

func (t *transaction) Enqueue(ctx context.Context, events ...event.Outgoing) error {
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
	_, err := t.exec(ctx, `
		INSERT INTO {schema}.pinsync_outbox (message_id, aggregate_id, version, occurred_at,
			topic, aggregate_type, traceparent, tracestate, correlation_id, payload)
		SELECT unnest($1::uuid[]), unnest($2::uuid[]), unnest($3::bigint[]), unnest($4::timestamptz[]),
			unnest($5::text[]), unnest($6::text[]), unnest($7::text[]), unnest($8::text[]), unnest($9::text[]), unnest($10::bytea[])`,
		uuids(events, func(*outgoing) uuid.UUID { return uuid.New() }),
		uuids(events, func(e *outgoing) uuid.UUID { return e.AggregateID }),
		column(events, func(e *outgoing) int64 { return e.Version }),
		column(events, func(e *outgoing) time.Time {
			if e.OccurredAt.IsZero() {
				return now
			}
			return e.OccurredAt
		}),
		column(events, func(e *outgoing) string { return e.Topic }),
		column(events, func(e *outgoing) string { return e.AggregateType }),
		column(events, func(e *outgoing) string { return e.Trace.Parent }),
		column(events, func(e *outgoing) string { return e.Trace.State }),
		column(events, func(e *outgoing) string { return e.Trace.CorrelationID }),
		column(events, func(e *outgoing) []byte { return e.Payload }))
	t.enqueued = true
	return err
}

// Enqueued implements ports.Outbox. It says nothing of a transaction that the host
// commits itself.
func (s *Store) Enqueued() <-chan struct{} { return s.enqueued }

// Backlog implements ports.Outbox.
func (s *Store) Backlog(ctx context.Context) (ports.Backlog, error) {
	const outbox = "{schema}.pinsync_outbox"
	// Adding 0 keeps the planner from walking the whole primary key.
	firstError := s.db.NewSelect().TableExpr(outbox).Column("last_error").Where("held_until IS NOT NULL").OrderExpr("seq + 0").Limit(1)
	var backlog ports.Backlog
	err := s.scan(ctx, s.db.NewSelect().Model(&backlog).ModelTableExpr(outbox).
		ColumnExpr("count(*) AS events, min(enqueued_at) AS oldest, count(held_until) AS failing, (?) AS reason", firstError))
	return backlog, err
}
