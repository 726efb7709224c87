package postgres_test

import (
	"context"
	"testing"
	"time"

	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/portmock"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestTheTimeoutBoundsEachPageOfAHostsStoreAndNotAllOfThem(t *testing.T) {
	slowPages := func(tx bun.Tx) ports.ProjectStore {
		return &portmock.ProjectStoreMock{FindFunc: func(ctx context.Context, _ project.Filter, page func([]project.Placement) error) (err error) {
			for i := 0; i < 25 && err == nil; i++ {
				if _, err = tx.ExecContext(ctx, "SELECT pg_sleep(0.1)"); err == nil {
					err = page(nil)
				}
			}
			return err
		}}
	}
	store := postgres.NewStore(open(t, stacktest.PostgresDSN(t)), slowPages, postgres.Config{Timeout: 2 * time.Second})
	must(t, store.Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) error {
		return tx.Projects().Find(ctx, project.Filter{All: true}, func([]project.Placement) error { return nil })
	}))
}
