package replica

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/ports"
)

// lockWaits is the limit on a transaction's waits, and what is known of them.
type lockWaits struct {
	limit, spent time.Duration
	// stop ends the watch. Only then may blockers be read.
	stop     func()
	blockers string
}

// LimitLockWaits implements ports.Tx.
func (t *Tx) LimitLockWaits(ctx context.Context, limit time.Duration) error {
	// Past the statement's deadline, the wait would pass for an outage.
	limit = max(min(limit, t.on.Timeout/2), time.Millisecond)
	pid, err := session.QueryValue[int32](ctx, t.on,
		"SELECT pg_backend_pid() FROM set_config('lock_timeout', $1, true)", fmt.Sprint(limit.Milliseconds()))
	if err != nil {
		return err
	}
	t.stopWatching()
	waits := &lockWaits{limit: limit}
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { waits.watch(ctx, t.store.pool.Session, pid) })
	waits.stop = func() {
		cancel()
		watching.Wait()
	}
	t.waits = waits
	return nil
}

// watch asks on another connection who blocks pid, which the server tells only during the wait.
func (w *lockWaits) watch(ctx context.Context, pool session.Session, pid int32) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(w.limit / 2):
		}
		// A failure only leaves the pid out of an error's text.
		pids, _ := session.QueryValue[string](ctx, pool, "SELECT array_to_string(pg_blocking_pids($1), ', ')", pid)
		if pids != "" {
			w.blockers = pids
		}
	}
}

func (t *Tx) stopWatching() {
	if t.waits != nil {
		t.waits.stop()
	}
}

// End is called once the transaction has ended with err. To an ErrLockWait it adds the row
// and its holder. nameRow may put a better name in place of the server's.
func (t *Tx) End(err error, nameRow func(place string) string) error {
	t.stopWatching()
	if t.waits == nil || !errors.Is(err, ports.ErrLockWait) {
		return err
	}
	if server, ok := errors.AsType[*pgconn.PgError](err); ok && server.Where != "" {
		place, _, _ := strings.Cut(server.Where, "\n")
		err = fmt.Errorf("%w, %s", err, nameRow(place))
	}
	if t.waits.blockers != "" {
		err = fmt.Errorf("%w; blocked by pid %s", err, t.waits.blockers)
	}
	return err
}
