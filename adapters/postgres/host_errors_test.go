package postgres_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/portmock"
)

// findRunning returns what a Find of this statement gives when lent, and when joined.
func (h testHost) findRunning(ctx context.Context, cfg postgres.Config, statement string) []error {
	store := h.lending(cfg, func(_ ports.ProjectStore, exec execFunc) ports.ProjectStore {
		return &portmock.ProjectStoreMock{FindFunc: func(ctx context.Context, _ project.Filter, _ func([]project.Placement) error) error {
			return exec(ctx, statement)
		}}
	})
	return []error{store.Atomically(ctx, findAll), joining{store, h}.Atomically(ctx, findAll)}
}

func TestAHostsErrorsAreClassifiedAndItsStepsBoundedOnEachKind(t *testing.T) {
	onEachKind(t, func(t *testing.T, kind string) {
		h := newHost(t, kind)
		for state, want := range map[string]string{"23514": "defect", "40P01": "conflict", "53100": "retry"} {
			for _, err := range h.findRunning(t.Context(), postgres.Config{}, "DO $$ BEGIN RAISE 'no' USING ERRCODE = '"+state+"'; END $$") {
				if got := meaning(err); got != want {
					t.Errorf("SQLSTATE %s means %s, want %s", state, got, want)
				}
			}
		}
		for _, err := range h.findRunning(t.Context(), postgres.Config{Timeout: 400 * time.Millisecond}, "SELECT pg_sleep(60)") {
			// On a busy machine the server may end the idle transaction first.
			if got := meaning(err); got != "retry" || !errors.Is(err, context.DeadlineExceeded) && !strings.Contains(err.Error(), "25P03") {
				t.Errorf("a stalled step gave %v, want the deadline", err)
			}
		}
		must(t, errors.Join(h.findRunning(t.Context(), postgres.Config{}, "SELECT 1")...))
	})
}
