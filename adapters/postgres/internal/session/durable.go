package session

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/sqlstate"
)

// MayLoseCommits is an SQL condition: a commit that shows may not be durable yet. One that
// waits for a synchronous standby shows as soon as the wait is cancelled, and an asynchronous
// one before it is on disk.
const MayLoseCommits = `(current_setting('synchronous_standby_names') <> '' OR current_setting('synchronous_commit') = 'off')`

const (
	durableSettings = `SET LOCAL client_min_messages = warning;
		SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') IN ('off', 'local')`

	// commitAndChain stays on one server, through a pooler too.
	commitAndChain = "COMMIT AND CHAIN"

	// standbyWait is the server's function that warns of a cancelled wait. Unlike the text, it is not translated.
	standbyWait = "SyncRepWaitForLSN"

	cancelTimeout = 2 * time.Second
)

var errWaitCancelled = errors.New("the commit's wait was cancelled on the server")

// Barrier commits a transaction that has written or locked a row, and begins the next. The log is
// flushed and replicated in order, so once it returns nil, all that the transaction saw is durable.
type Barrier func(context.Context) error

// WithBarrier is Atomically for a function that may need a Barrier.
func (p Pool) WithBarrier(ctx context.Context, fn func(context.Context, Session, Barrier) error) error {
	var pooled bun.Conn
	begin := func(ctx context.Context, _ Isolation, fn func(context.Context, Tx) error) (err error) {
		if pooled, err = p.DB.Conn(ctx); err != nil {
			return err
		}
		defer pooled.Close()
		return pooled.RunInTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted}, func(ctx context.Context, tx bun.Tx) error {
			return fn(ctx, Tx{Bun: &tx, SQL: tx.Tx})
		})
	}
	return Transact(ctx, begin, p.Config, ReadCommitted, func(ctx context.Context, _ Tx, on Session) error {
		if err := on.SetUp(ctx); err != nil {
			return err
		}
		return fn(ctx, on, func(ctx context.Context) error { return on.barrier(ctx, pooled.Conn) })
	})
}

func (s Session) barrier(ctx context.Context, pooled *sql.Conn) error {
	if err := s.control(ctx, durableSettings); err != nil {
		return err
	}
	s.resetWatchdog()
	var wrapped bool
	err := pooled.Raw(func(driverConn any) error {
		native, ok := driverConn.(*stdlib.Conn)
		if wrapped = !ok; wrapped {
			return nil
		}
		return commitWatchingNotices(ctx, native.Conn().PgConn())
	})
	if wrapped { // A host's wrapper around the driver hides the server's warnings.
		err = s.control(ctx, commitAndChain)
	}
	if err != nil {
		return sqlstate.Classify(err)
	}
	return s.SetUp(ctx)
}

// commitWatchingNotices speaks the protocol itself. A commit whose wait an operator cancels succeeds
// with a warning, and pgx gives warnings only to whoever made the pool.
func commitWatchingNotices(ctx context.Context, pg *pgconn.PgConn) error {
	pg.Frontend().SendQuery(&pgproto3.Query{String: commitAndChain})
	if err := pg.Frontend().Flush(); err != nil {
		abandon(ctx, pg)
		return err
	}
	var failure error
	for {
		message, err := pg.ReceiveMessage(ctx)
		if err != nil {
			abandon(ctx, pg)
			return err
		}
		switch m := message.(type) {
		case *pgproto3.NoticeResponse:
			if m.Routine == standbyWait {
				failure = errWaitCancelled
			}
		case *pgproto3.ErrorResponse:
			failure = pgconn.ErrorResponseToPgError(m)
		case *pgproto3.ReadyForQuery:
			return failure
		}
	}
}

// abandon cancels before it closes, since a backend that waits for a standby does not
// notice that its client has gone, and keeps its locks.
func abandon(ctx context.Context, pg *pgconn.PgConn) {
	if pg.IsClosed() {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
	defer cancel()
	_ = pg.CancelRequest(ctx)
	_ = pg.Close(ctx)
}
