package postgres_test

import (
	"context"
	"maps"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestAMarkOfFormat1CountsForRecordZero(t *testing.T) {
	h := newHost(t, "bun")
	h.migrateTo(t, format1)
	h.exec(t, "INSERT INTO chessboard.pinsync_inbox (mark) VALUES ('"+firstID+"')")
	must(t, h.sites(t).Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) error {
		must(t, tx.Mark(ctx, []handbook.Mark{{2}}))
		got, err := tx.Marked(ctx, []handbook.Mark{{1}, {2}, {3}})
		if want := (handbook.Inbox{{1}: 0, {2}: 0}); !maps.Equal(got, want) {
			t.Errorf("the inbox has %v, want %v", got, want)
		}
		return err
	}))
}
