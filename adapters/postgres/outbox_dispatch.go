package postgres

import (
	"context"
	"database/sql"
	"strings"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/ports"
)

// maxDispatchBytes ends a page of large payloads early, to bound memory.
const maxDispatchBytes = 16 << 20

// selectWaiting always starts from the oldest row. A cursor would miss a row that
// took its seq early and committed late. Rows are tested for a hold only if there is
// one, and OFFSET 0 keeps that test an index probe, whatever the statistics say.
const selectWaiting = `
	SELECT seq, message_id, aggregate_id, version, occurred_at, topic, aggregate_type,
		traceparent, tracestate, correlation_id, payload, failures
	FROM (
		SELECT *, sum(octet_length(payload)) OVER (ORDER BY seq ROWS UNBOUNDED PRECEDING) - octet_length(payload) AS bytes_before
		FROM {schema}.pinsync_outbox AS o
		WHERE NOT EXISTS (SELECT FROM {schema}.pinsync_outbox WHERE held_until > now()) OR NOT EXISTS (
			SELECT FROM {schema}.pinsync_outbox AS h
			WHERE h.aggregate_id = o.aggregate_id AND h.held_until > now() OFFSET 0)
		ORDER BY seq LIMIT $1
	) AS page
	WHERE coalesce(bytes_before, 0) < $2
	ORDER BY seq`

// Dispatch implements ports.Outbox. An advisory lock, held until the transaction
// ends, picks the one instance that sends. If the outbox cannot be deleted from, it
// fails before it sends.
func (s *Store) Dispatch(ctx context.Context, limit int, send func(context.Context, []ports.Waiting) ports.Dispatched) (int, error) {
	var waiting []ports.Waiting
	err := transactAlone(ctx, s.db, s.pool.cfg, func(ctx context.Context, _ *sql.Tx, on session) error {
		// What cannot be deleted would be sent again in every round. This fails on a
		// standby, on a read-only database and for a role without the right.
		if _, err := on.exec(ctx, "DELETE FROM {schema}.pinsync_outbox WHERE false"); err != nil {
			return err
		}
		if !s.outboxFits.Load() {
			if err := on.compareShape(ctx, only(storeMigrations(), []string{"outbox_1"})); err != nil {
				return err
			}
			s.outboxFits.Store(true)
		}
		ours, err := queryValue[bool](ctx, on, "SELECT pg_try_advisory_xact_lock(hashtextextended($1, 0))", "pinsync outbox "+on.cfg.Schema)
		if err != nil || !ours {
			return err
		}
		if waiting, err = query(ctx, on, waitingFields, selectWaiting, limit, maxDispatchBytes); err != nil || len(waiting) == 0 {
			return err
		}
		// The server ends the transaction, and frees the lock, at half the timeout.
		sending, cancel := context.WithTimeout(ctx, on.cfg.Timeout/3)
		defer cancel()
		return on.recordDispatch(ctx, send(sending, waiting))
	})
	if err != nil {
		return 0, err
	}
	return len(waiting), nil
}

func waitingFields(w *ports.Waiting) []any {
	return []any{
		&w.Seq, (*uuid.UUID)(&w.MessageID), &w.AggregateID, &w.Version, &w.OccurredAt, &w.Topic, &w.AggregateType,
		&w.Trace.Parent, &w.Trace.State, &w.Trace.CorrelationID, &w.Payload, &w.Failures,
	}
}

func (s session) recordDispatch(ctx context.Context, result ports.Dispatched) error {
	if _, err := s.exec(ctx, "DELETE FROM {schema}.pinsync_outbox WHERE seq = ANY($1)", result.Sent); err != nil || len(result.Held) == 0 {
		return err
	}
	_, err := s.exec(ctx, `
		UPDATE {schema}.pinsync_outbox AS o
		SET failures = failures + 1, held_until = clock_timestamp() + make_interval(secs => u.seconds), last_error = u.reason
		FROM unnest($1::bigint[], $2::float8[], $3::text[]) AS u(seq, seconds, reason)
		WHERE o.seq BETWEEN u.seq AND u.seq`,
		column(result.Held, func(h *ports.Hold) int64 { return h.Seq }),
		column(result.Held, func(h *ports.Hold) float64 { return h.For.Seconds() }),
		column(result.Held, func(h *ports.Hold) string { return strings.ToValidUTF8(h.Reason, "?") }))
	return err
}
