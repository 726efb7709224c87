package replica

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// Marked implements ports.Tx. A mark of format 1 has no record.
func (t *Tx) Marked(ctx context.Context, marks []handbook.Mark) (handbook.Inbox, error) {
	if len(marks) == 0 {
		return handbook.Inbox{}, nil
	}
	// In order, the server walks the index once.
	sorted := session.UUIDs(marks)
	slices.SortFunc(sorted, func(a, b pgtype.UUID) int { return compareMarks(a.Bytes, b.Bytes) })
	fields := func(e *handbook.InboxEntry) []any { return []any{(*uuid.UUID)(&e.Mark), &e.RecordID} }
	entries, err := session.Query(ctx, t.on, fields, "SELECT mark, coalesce(record_id, 0) FROM {schema}.pinsync_inbox WHERE mark = ANY($1)", sorted)
	if err != nil {
		return nil, err
	}
	inbox := make(handbook.Inbox, len(entries))
	for _, entry := range entries {
		inbox[entry.Mark] = entry.RecordID
	}
	return inbox, nil
}

// Mark implements ports.Tx.
func (t *Tx) Mark(ctx context.Context, entries []handbook.InboxEntry) error {
	if len(entries) == 0 {
		return nil
	}
	// In order, two writers cannot deadlock.
	sorted := slices.Clone(entries)
	slices.SortFunc(sorted, func(a, b handbook.InboxEntry) int { return compareMarks(a.Mark, b.Mark) })
	_, err := t.on.Exec(ctx, "INSERT INTO {schema}.pinsync_inbox (mark, record_id) SELECT unnest($1::uuid[]), unnest($2::bigint[])",
		session.UUIDColumn(sorted, func(e *handbook.InboxEntry) handbook.Mark { return e.Mark }),
		session.Column(sorted, func(e *handbook.InboxEntry) int64 { return e.RecordID }))
	return err
}

func compareMarks(a, b [16]byte) int {
	return cmp.Compare(binary.BigEndian.Uint64(a[:]), binary.BigEndian.Uint64(b[:]))
}

// ExpireMarks implements ports.ReplicaStore.
func (s *Store) ExpireMarks(ctx context.Context, age time.Duration, limit int) (int, error) {
	return s.pool.Exec(ctx, `
		DELETE FROM {schema}.pinsync_inbox WHERE ctid = ANY(ARRAY(
			SELECT ctid FROM {schema}.pinsync_inbox
			WHERE marked_at < now() - make_interval(secs => $1)
			LIMIT $2 FOR UPDATE SKIP LOCKED))`, age.Seconds(), limit)
}
