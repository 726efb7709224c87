package postgres

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func (t *transaction) Marked(ctx context.Context, marks []handbook.Mark) ([]handbook.Mark, error) {
	if len(marks) == 0 {
		return nil, nil
	}
	return query(ctx, t.session, func(m *handbook.Mark) []any { return []any{(*uuid.UUID)(m)} },
		"SELECT mark FROM {schema}.pinsync_inbox WHERE mark = ANY($1)", sorted(marks))
}

func (t *transaction) Mark(ctx context.Context, marks []handbook.Mark) error {
	if len(marks) == 0 {
		return nil
	}
	_, err := t.exec(ctx, "INSERT INTO {schema}.pinsync_inbox (mark) SELECT unnest($1::uuid[])", sorted(marks))
	return err
}

// sorted lets the server walk the index once, and keeps two writers from deadlock.
func sorted(marks []handbook.Mark) pgtype.FlatArray[pgtype.UUID] {
	array := uuids(marks, itself)
	slices.SortFunc(array, func(a, b pgtype.UUID) int { return compareMarks(a.Bytes, b.Bytes) })
	return array
}

func compareMarks(a, b [16]byte) int {
	return cmp.Compare(binary.BigEndian.Uint64(a[:]), binary.BigEndian.Uint64(b[:]))
}

// ExpireMarks implements ports.ReplicaStore.
func (s *Store) ExpireMarks(ctx context.Context, age time.Duration, limit int) (int, error) {
	return s.pool.exec(ctx, `
		DELETE FROM {schema}.pinsync_inbox WHERE ctid = ANY(ARRAY(
			SELECT ctid FROM {schema}.pinsync_inbox
			WHERE marked_at < now() - make_interval(secs => $1)
			LIMIT $2 FOR UPDATE SKIP LOCKED))`, age.Seconds(), limit)
}
