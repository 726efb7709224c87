package replica

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/sqlstate"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// Marked implements ports.Tx.
func (t *Tx) Marked(ctx context.Context, marks []handbook.Mark) ([]handbook.Mark, error) {
	if len(marks) == 0 {
		return nil, nil
	}
	return session.Query(ctx, t.on, func(m *handbook.Mark) []any { return []any{(*uuid.UUID)(m)} },
		"SELECT mark FROM {schema}.pinsync_inbox WHERE mark = ANY($1)", sorted(marks))
}

// Mark implements ports.Tx.
func (t *Tx) Mark(ctx context.Context, marks []handbook.Mark) error {
	if len(marks) == 0 {
		return nil
	}
	_, err := t.on.Exec(ctx, "INSERT INTO {schema}.pinsync_inbox (mark) SELECT unnest($1::uuid[])", sorted(marks))
	return err
}

// sorted lets the server walk the index once, and keeps two writers from deadlock.
func sorted(marks []handbook.Mark) pgtype.FlatArray[pgtype.UUID] {
	array := session.UUIDs(marks)
	slices.SortFunc(array, func(a, b pgtype.UUID) int { return compareMarks(a.Bytes, b.Bytes) })
	return array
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

// inboxRow is a row of pinsync_inbox.
type inboxRow struct {
	mark     uuid.UUID
	recordID int64
}

// MarkedFor implements ports.RecordInbox.
func (t *Tx) MarkedFor(ctx context.Context, marks []handbook.Mark) (handbook.Inbox, error) {
	keeps, err := t.inboxKeepsRecords(ctx)
	if err != nil {
		return nil, err
	}
	recordID := "0"
	if keeps {
		recordID = "coalesce(record_id, 0)"
	}
	rows, err := session.Query(ctx, t.on, func(r *inboxRow) []any { return []any{&r.mark, &r.recordID} },
		"SELECT mark, "+recordID+" FROM {schema}.pinsync_inbox WHERE mark = ANY($1)", sorted(marks))
	inbox := make(handbook.Inbox, len(rows))
	for _, r := range rows {
		inbox[handbook.Mark(r.mark)] = r.recordID
	}
	return inbox, t.noticeRestore(err)
}

// MarkFor implements ports.RecordInbox.
func (t *Tx) MarkFor(ctx context.Context, marks []handbook.Mark, recordIDs []int64) error {
	if len(marks) != len(recordIDs) {
		return fmt.Errorf("%d marks came with %d record ids", len(marks), len(recordIDs))
	} else if len(marks) == 0 {
		return nil
	}
	if keeps, err := t.inboxKeepsRecords(ctx); err != nil {
		return err
	} else if !keeps {
		return t.Mark(ctx, marks)
	}
	rows := make([]inboxRow, len(marks))
	for i, mark := range marks {
		rows[i] = inboxRow{uuid.UUID(mark), recordIDs[i]}
	}
	slices.SortFunc(rows, func(a, b inboxRow) int { return compareMarks(a.mark, b.mark) })
	_, err := t.on.Exec(ctx, "INSERT INTO {schema}.pinsync_inbox (mark, record_id) SELECT unnest($1::uuid[]), unnest($2::bigint[])",
		session.UUIDColumn(rows, func(r *inboxRow) uuid.UUID { return r.mark }), session.Column(rows, func(r *inboxRow) int64 { return r.recordID }))
	return t.noticeRestore(err)
}

// inboxKeepsRecords asks the catalog until the column is there, so that a migration
// needs no restart and a migrated database pays nothing.
func (t *Tx) inboxKeepsRecords(ctx context.Context) (bool, error) {
	if t.store.sawRecordColumn.Load() {
		return true, nil
	}
	found, err := session.QueryValue[bool](ctx, t.on,
		"SELECT true FROM pg_attribute WHERE attrelid = to_regclass($1) AND attname = 'record_id'", t.on.Expand("{schema}.pinsync_inbox"))
	t.store.sawRecordColumn.Store(found)
	return found, err
}

// noticeRestore has the batch planned again if the column is gone, as it is after a
// restore from an older backup.
func (t *Tx) noticeRestore(err error) error {
	if sqlstate.Of(err) != sqlstate.NoColumn {
		return err
	}
	t.store.sawRecordColumn.Store(false)
	if !strings.Contains(err.Error(), "record_id") {
		return err
	}
	return fmt.Errorf("%w: %w", ports.ErrConflict, err)
}
