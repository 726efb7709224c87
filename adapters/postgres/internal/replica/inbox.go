package replica

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// minUnindexed is the fewest marks that share a row. Marks are random, so indexing them takes a
// fifth of a backlog's time, and most are never looked up.
const minUnindexed = 256

// Marked implements ports.Tx. It is one statement, so that it misses no mark which is being indexed.
func (t *Tx) Marked(ctx context.Context, marks []handbook.Mark) (handbook.Inbox, error) {
	if len(marks) == 0 {
		return handbook.Inbox{}, nil
	}
	type row struct {
		mark     uuid.UUID
		recordID int64
	}
	// IS TRUE has the server hash the wanted marks, where a join might compare each with each.
	rows, err := session.Query(ctx, t.on, func(r *row) []any { return []any{&r.mark, &r.recordID} }, `
		SELECT mark, coalesce(record_id, 0) FROM {schema}.pinsync_inbox WHERE mark = ANY($1::uuid[])
		UNION ALL
		SELECT mark, 0 FROM (SELECT unnest(unindexed) AS mark FROM {schema}.pinsync_inbox WHERE unindexed IS NOT NULL) AS u
		WHERE (mark IN (SELECT unnest($1::uuid[]))) IS TRUE`, session.UUIDs(marks))
	if err != nil {
		return nil, err
	}
	inbox := make(handbook.Inbox, len(rows))
	for _, r := range rows {
		inbox[handbook.Mark(r.mark)] = r.recordID
	}
	return inbox, nil
}

// Mark implements ports.Tx.
func (t *Tx) Mark(ctx context.Context, marks []handbook.Mark) (err error) {
	const orRenew = " ON CONFLICT (mark) DO UPDATE SET marked_at = now(), unindexed = inbox.unindexed || excluded.unindexed"
	switch {
	case len(marks) >= minUnindexed:
		_, err = t.on.Exec(ctx, "INSERT INTO {schema}.pinsync_inbox AS inbox (mark, unindexed) VALUES ($1, $2::uuid[])"+orRenew,
			uuid.UUID(marks[0]), session.UUIDs(marks[1:]))
	case len(marks) > 0:
		// In order, two writers cannot deadlock.
		sorted := slices.SortedFunc(slices.Values(marks), func(a, b handbook.Mark) int { return bytes.Compare(a[:], b[:]) })
		_, err = t.on.Exec(ctx, "INSERT INTO {schema}.pinsync_inbox AS inbox (mark) SELECT unnest($1::uuid[])"+orRenew, session.UUIDs(sorted))
	}
	return err
}

// IndexMarks implements ports.ReplicaStore.
func (s *Store) IndexMarks(ctx context.Context) (more bool, err error) {
	emptied, err := s.pool.Exec(ctx, `
		WITH taken AS (
			SELECT mark, marked_at, unindexed FROM {schema}.pinsync_inbox WHERE unindexed IS NOT NULL
			ORDER BY marked_at DESC LIMIT 1 FOR UPDATE SKIP LOCKED
		), indexed AS (
			INSERT INTO {schema}.pinsync_inbox (mark, marked_at) SELECT unnest(unindexed), marked_at FROM taken ORDER BY 1
			ON CONFLICT (mark) DO NOTHING
		)
		UPDATE {schema}.pinsync_inbox SET unindexed = NULL WHERE mark = (SELECT mark FROM taken)`)
	return emptied > 0, err
}

// ExpireMarks implements ports.ReplicaStore. The marks that share a row count as one.
func (s *Store) ExpireMarks(ctx context.Context, age time.Duration, limit int) (int, error) {
	return s.pool.Exec(ctx, `
		DELETE FROM {schema}.pinsync_inbox WHERE ctid = ANY(ARRAY(
			SELECT ctid FROM {schema}.pinsync_inbox
			WHERE marked_at < now() - make_interval(secs => $1)
			ORDER BY marked_at LIMIT $2 FOR UPDATE SKIP LOCKED))`, age.Seconds(), limit)
}
