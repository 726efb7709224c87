package outbox

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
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

// lockWaiting locks a page, which makes the commit one that the server waits for.
const lockWaiting = `
	SELECT seq FROM {schema}.pinsync_outbox WHERE seq = ANY (ARRAY(SELECT seq FROM (` + selectWaiting + `) AS waiting))
	ORDER BY seq FOR UPDATE`

// turn is a transaction's claim to be the one that sends.
type turn struct {
	ours bool
	// mayLoseCommits says that an event which shows could still be lost with the server.
	mayLoseCommits bool
}

// takeTurn tries an advisory lock, which is held until the transaction ends.
func takeTurn(ctx context.Context, on session.Session) (turn, error) {
	turns, err := session.Query(ctx, on, func(t *turn) []any { return []any{&t.ours, &t.mayLoseCommits} },
		"SELECT pg_try_advisory_xact_lock(hashtextextended($1, 0)), "+session.MayLoseCommits, "pinsync outbox "+on.Schema)
	if err != nil {
		return turn{}, err
	}
	return turns[0], nil
}

// takePage returns the oldest events that are durable, or none if it is another instance's turn.
func takePage(ctx context.Context, on session.Session, limit int, barrier session.Barrier) ([]ports.Waiting, error) {
	t, err := takeTurn(ctx, on)
	if err != nil || !t.ours {
		return nil, err
	}
	if !t.mayLoseCommits {
		return session.Query(ctx, on, waitingFields, selectWaiting, limit, maxDispatchBytes)
	}

	durable, err := session.QueryValues[int64](ctx, on, lockWaiting, limit, maxDispatchBytes)
	if err != nil || len(durable) == 0 {
		return nil, err
	}
	if err := barrier(ctx); err != nil {
		return nil, err
	}
	// The barrier has freed the lock, so the page may have changed.
	if t, err = takeTurn(ctx, on); err != nil || !t.ours {
		return nil, err
	}
	waiting, err := session.Query(ctx, on, waitingFields, selectWaiting, limit, maxDispatchBytes)
	for i, w := range waiting {
		if _, found := slices.BinarySearch(durable, w.Seq); !found {
			return waiting[:i], nil
		}
	}
	return waiting, err
}

func waitingFields(w *ports.Waiting) []any {
	return []any{
		&w.Seq, (*uuid.UUID)(&w.MessageID), &w.AggregateID, &w.Version, &w.OccurredAt, &w.Topic, &w.AggregateType,
		&w.Trace.Parent, &w.Trace.State, &w.Trace.CorrelationID, &w.Payload, &w.Failures,
	}
}
