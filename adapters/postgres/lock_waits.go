package postgres

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pin-chessboard/pinsync/ports"
)

// lockWaits is the limit on a transaction's waits, and what is known of them.
type lockWaits struct {
	limit, spent time.Duration
	// stop ends the watch. Only then may blockers be read.
	stop     func()
	blockers string
}

func (t *transaction) LimitLockWaits(ctx context.Context, limit time.Duration) error {
	if t.watchdog == nil {
		return errors.New("lock waits can be limited only in a transaction of Atomically")
	}
	// Past the statement's deadline, the wait would pass for an outage.
	limit = max(min(limit, t.cfg.Timeout/2), time.Millisecond)
	pid, err := queryValue[int32](ctx, t.session,
		"SELECT pg_backend_pid() FROM set_config('lock_timeout', $1, true)", fmt.Sprint(limit.Milliseconds()))
	if err != nil {
		return err
	}
	t.stopWatching()
	waits := &lockWaits{limit: limit}
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { waits.watch(ctx, t.store.pool, pid) })
	waits.stop = func() {
		cancel()
		watching.Wait()
	}
	t.waits = waits
	return nil
}

// watch asks on another connection who blocks pid, which the server tells only during the wait.
func (w *lockWaits) watch(ctx context.Context, pool session, pid int32) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(w.limit / 2):
		}
		// A failure only leaves the pid out of an error's text.
		if pids, _ := queryValue[string](ctx, pool, "SELECT array_to_string(pg_blocking_pids($1), ', ')", pid); pids != "" {
			w.blockers = pids
		}
	}
}

func (t *transaction) stopWatching() {
	if t.waits != nil {
		t.waits.stop()
	}
}

// explainWait adds the row and its holder to an ErrLockWait, once the transaction has ended.
func (t *transaction) explainWait(ctx context.Context, err error) error {
	if t.stopWatching(); t.waits == nil || !errors.Is(err, ports.ErrLockWait) {
		return err
	}
	if server, ok := errors.AsType[*pgconn.PgError](err); ok && server.Where != "" {
		place, _, _ := strings.Cut(server.Where, "\n")
		if table, ours := t.Projects().(ownTable); ours {
			place = table.nameRow(ctx, t.store.pool, place)
		}
		err = fmt.Errorf("%w, %s", err, place)
	}
	if t.waits.blockers != "" {
		err = fmt.Errorf("%w; blocked by pid %s", err, t.waits.blockers)
	}
	return err
}

var tupleID = regexp.MustCompile(`\(\d+,\d+\)`)

// nameRow puts a project's id in place of the server's `tuple (0,1) in relation "projects"`.
func (t projectTable) nameRow(ctx context.Context, pool session, place string) string {
	tuple := tupleID.FindString(place)
	if tuple == "" || !strings.Contains(place, `"`+t.spec.Table+`"`) {
		return place
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	id, _ := queryValue[string](ctx, pool,
		fmt.Sprintf("SELECT p.%s::text FROM %s WHERE p.ctid = $1::text::tid", quote(t.spec.Columns.ID), t.spec.from(t.spec.Table)), tuple)
	if id == "" {
		return place
	}
	return "on project " + id
}
