package session

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/sqlstate"
)

// Isolation is how a transaction sees the others.
type Isolation int

// The levels that we use.
const (
	ReadCommitted Isolation = iota
	Snapshot                // repeatable read, and read only
)

// Begin runs fn in a new transaction, which commits if fn returns nil.
type Begin func(ctx context.Context, level Isolation, fn func(context.Context, Tx) error) error

// BeginBun begins a bun.Tx, which is a *sql.Tx too.
func BeginBun(db *bun.DB) Begin {
	return func(ctx context.Context, level Isolation, fn func(context.Context, Tx) error) error {
		opts := &sql.TxOptions{Isolation: sql.LevelReadCommitted}
		if level == Snapshot {
			opts = &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}
		}
		return db.RunInTx(ctx, opts, func(ctx context.Context, tx bun.Tx) error {
			return fn(ctx, Tx{Bun: &tx, SQL: tx.Tx})
		})
	}
}

// BeginPgx begins on the pgx connection beneath one of the pool's.
func BeginPgx(db *bun.DB) Begin {
	return func(ctx context.Context, level Isolation, fn func(context.Context, Tx) error) error {
		opts := pgx.TxOptions{IsoLevel: pgx.ReadCommitted}
		if level == Snapshot {
			opts = pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
		}
		pooled, err := db.DB.Conn(ctx)
		if err != nil {
			return err
		}
		defer pooled.Close()
		return pooled.Raw(func(driverConn any) error {
			native, ok := driverConn.(*stdlib.Conn)
			if !ok {
				return fmt.Errorf("a pgx.Tx cannot be had from a %T: give NewPgxStore a pool from Open or FromPool", driverConn)
			}
			tx, err := native.Conn().BeginTx(ctx, opts)
			if err != nil {
				return err
			}
			defer tx.Rollback(ctx) //nolint:errcheck // If it fails, pgx closes the connection.
			if err := fn(ctx, Tx{Pgx: tx}); err != nil {
				return err
			}
			return tx.Commit(ctx)
		})
	}
}

// Transact bounds each step of a transaction rather than the whole, which a large
// rename may rightly make long.
func Transact(ctx context.Context, begin Begin, cfg Config, level Isolation, fn func(context.Context, Tx, Session) error) error {
	if cfg.Unusable != nil {
		return cfg.Unusable
	}
	return withWatchdog(ctx, cfg.Timeout, func(ctx context.Context, watchdog *time.Timer) error {
		endCommit := func(error) {}
		err := begin(ctx, level, func(ctx context.Context, tx Tx) error {
			defer watchdog.Reset(cfg.Timeout) // for the commit or the rollback
			if err := fn(ctx, tx, Session{Config: cfg, conn: tx.conn(), watchdog: watchdog, planner: &planner{}}); err != nil {
				return err
			}
			_, endCommit = cfg.trace(ctx, "COMMIT")
			return nil
		})
		endCommit(err)
		return err
	})
}

// InOwnTransaction reports whether s runs in a transaction that Transact began.
func (s Session) InOwnTransaction() bool { return s.watchdog != nil }

// Attempt runs fn and, if that fails, undoes only what fn did.
func (s Session) Attempt(ctx context.Context, fn func() error) error {
	if err := s.PlanForDeferredTriggers(ctx); err != nil {
		return err
	}
	// A deferred constraint must speak now, while the attempt can still be told apart.
	if err := s.control(ctx, "SET CONSTRAINTS ALL IMMEDIATE; SAVEPOINT pinsync_attempt"); err != nil {
		return err
	}
	restorePlanner := s.planner.savepoint()
	failure := fn()
	finish := "RELEASE pinsync_attempt"
	if failure != nil {
		finish = "ROLLBACK TO pinsync_attempt; " + finish
		restorePlanner()
	}
	if err := s.control(ctx, finish); err != nil {
		return fmt.Errorf("end an attempt: %w", err)
	}
	return sqlstate.Classify(failure)
}

// withWatchdog cancels fn if it lets the watchdog run out, and classifies its error.
func withWatchdog(ctx context.Context, timeout time.Duration, fn func(context.Context, *time.Timer) error) error {
	stalled := fmt.Errorf("postgres made no progress for %s: %w", timeout, context.DeadlineExceeded)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(timeout, func() { cancel(stalled) })
	defer watchdog.Stop()

	err := fn(ctx, watchdog)
	if err != nil && errors.Is(context.Cause(ctx), stalled) {
		return stalled
	}
	return sqlstate.Classify(err)
}
