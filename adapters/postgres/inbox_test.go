package postgres_test

import (
	"context"
	"maps"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

const restoreOlderBackup = `ALTER TABLE chessboard.pinsync_inbox DROP COLUMN record_id;
	DELETE FROM chessboard.pinsync_migrations WHERE name = 'replica_2'`

func TestTheInboxFollowsARestoreAndAMigrationWithoutARestart(t *testing.T) {
	store, db := newStore(t)
	all := []handbook.Mark{{1}, {2}, {3}}
	inInbox := func(fn func(context.Context, ports.RecordInbox) error) error {
		return store.Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) error {
			return fn(ctx, tx.(ports.RecordInbox)) //nolint:forcetypeassert // It is what is tested.
		})
	}
	mark := func(id byte) error {
		return inInbox(func(ctx context.Context, inbox ports.RecordInbox) error {
			return inbox.MarkFor(ctx, []handbook.Mark{{id}}, []int64{int64(id)})
		})
	}
	read := func(want handbook.Inbox) error {
		return inInbox(func(ctx context.Context, inbox ports.RecordInbox) error {
			got, err := inbox.MarkedFor(ctx, all)
			if err == nil && !maps.Equal(got, want) {
				t.Errorf("the inbox has %v, want %v", got, want)
			}
			return err
		})
	}
	afterARestore := func(step func() error) {
		_, err := db.ExecContext(t.Context(), restoreOlderBackup)
		must(t, err)
		if err := step(); meaning(err) != "conflict" {
			t.Errorf("the first step after a restore gave %v, want a conflict", err)
		}
		must(t, step())
	}

	must(t, mark(1))
	afterARestore(func() error { return mark(2) })
	must(t, read(handbook.Inbox{{1}: 0, {2}: 0}))

	must(t, store.Migrate(t.Context()))
	must(t, mark(3))
	must(t, read(handbook.Inbox{{1}: 0, {2}: 0, {3}: 3}))
	afterARestore(func() error { return read(handbook.Inbox{{1}: 0, {2}: 0, {3}: 0}) })
}
