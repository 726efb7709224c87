package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/uptrace/bun"
)

type isolation int

const (
	readCommitted isolation = iota
	snapshot                // repeatable read, and read only
)

// beginFunc runs fn in a new transaction, which commits if fn returns nil.
type beginFunc func(ctx context.Context, level isolation, fn func(context.Context, anyTx) error) error

func beginBun(db *bun.DB) beginFunc {
	return func(ctx context.Context, level isolation, fn func(context.Context, anyTx) error) error {
		opts := &sql.TxOptions{Isolation: sql.LevelReadCommitted}
		if level == snapshot {
			opts = &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}
		}
		return db.RunInTx(ctx, opts, func(ctx context.Context, tx bun.Tx) error {
			return fn(ctx, anyTx{bun: &tx, sql: tx.Tx})
		})
	}
}

// beginPgx begins on the pgx connection beneath one of the pool's.
func beginPgx(db *bun.DB) beginFunc {
	return func(ctx context.Context, level isolation, fn func(context.Context, anyTx) error) error {
		opts := pgx.TxOptions{IsoLevel: pgx.ReadCommitted}
		if level == snapshot {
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
			if err := fn(ctx, anyTx{pgx: tx}); err != nil {
				return err
			}
			return tx.Commit(ctx)
		})
	}
}

// transact bounds each step of a transaction rather than the whole, which a large
// rename may rightly make long.
func transact(ctx context.Context, begin beginFunc, cfg Config, level isolation, fn func(context.Context, anyTx, session) error) error {
	return watch(ctx, cfg.Timeout, func(ctx context.Context, watchdog *time.Timer) error {
		return begin(ctx, level, func(ctx context.Context, tx anyTx) error {
			defer watchdog.Reset(cfg.Timeout) // for the commit or the rollback
			return fn(ctx, tx, session{cfg: cfg, on: tx.conn(), watchdog: watchdog, planner: &planner{}})
		})
	})
}

// transactAlone is transact for work that is lent to no project store.
func transactAlone(ctx context.Context, db *bun.DB, cfg Config, fn func(context.Context, *sql.Tx, session) error) error {
	return transact(ctx, beginBun(db), cfg, readCommitted, func(ctx context.Context, tx anyTx, on session) error {
		if err := on.setUp(ctx); err != nil {
			return err
		}
		return fn(ctx, tx.sql, on)
	})
}

// watch cancels fn if it lets the watchdog run out, and classifies its error.
func watch(ctx context.Context, timeout time.Duration, fn func(context.Context, *time.Timer) error) error {
	stalled := fmt.Errorf("postgres made no progress for %s: %w", timeout, context.DeadlineExceeded)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(timeout, func() { cancel(stalled) })
	defer watchdog.Stop()

	err := fn(ctx, watchdog)
	if err != nil && errors.Is(context.Cause(ctx), stalled) {
		return stalled
	}
	return classify(err)
}
