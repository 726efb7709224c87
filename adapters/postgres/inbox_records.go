package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// inboxRow is a row of pinsync_inbox.
type inboxRow struct {
	mark     uuid.UUID
	recordID int64
}

func (t *transaction) MarkedFor(ctx context.Context, marks []handbook.Mark) (handbook.Inbox, error) {
	keeps, err := t.inboxKeepsRecords(ctx)
	if err != nil {
		return nil, err
	}
	recordID := "0"
	if keeps {
		recordID = "coalesce(record_id, 0)"
	}
	rows, err := query(ctx, t.session, func(r *inboxRow) []any { return []any{&r.mark, &r.recordID} },
		"SELECT mark, "+recordID+" FROM {schema}.pinsync_inbox WHERE mark = ANY($1)", sorted(marks))
	inbox := make(handbook.Inbox, len(rows))
	for _, r := range rows {
		inbox[handbook.Mark(r.mark)] = r.recordID
	}
	return inbox, t.noticeRestore(err)
}

func (t *transaction) MarkFor(ctx context.Context, marks []handbook.Mark, recordIDs []int64) error {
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
	_, err := t.exec(ctx, "INSERT INTO {schema}.pinsync_inbox (mark, record_id) SELECT unnest($1::uuid[]), unnest($2::bigint[])",
		uuids(rows, func(r *inboxRow) uuid.UUID { return r.mark }), column(rows, func(r *inboxRow) int64 { return r.recordID }))
	return t.noticeRestore(err)
}

// inboxKeepsRecords asks the catalog until the column is there, so that a migration
// needs no restart and a migrated database pays nothing.
func (t *transaction) inboxKeepsRecords(ctx context.Context) (bool, error) {
	if t.store.sawRecordColumn.Load() {
		return true, nil
	}
	found, err := queryValue[bool](ctx, t.session,
		"SELECT true FROM pg_attribute WHERE attrelid = to_regclass($1) AND attname = 'record_id'", t.cfg.expand("{schema}.pinsync_inbox"))
	t.store.sawRecordColumn.Store(found)
	return found, err
}

// noticeRestore has the batch planned again if the column is gone, as it is after a
// restore from an older backup.
func (t *transaction) noticeRestore(err error) error {
	if sqlState(err) != noColumn {
		return err
	}
	t.store.sawRecordColumn.Store(false)
	if !strings.Contains(err.Error(), "record_id") {
		return err
	}
	return fmt.Errorf("%w: %w", ports.ErrConflict, err)
}
