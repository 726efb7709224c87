package postgres

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/outbox"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/projects"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/replica"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/ports"
)

// saveTx implements ports.SaveTx.
type saveTx struct {
	replica.References
	*projects.Loan
	outbox.Writer
}

// transaction implements ports.Tx.
type transaction struct {
	saveTx
	replica.Tx
	on session.Session
}

func (t *transaction) Attempt(ctx context.Context, fn func() error) error {
	return t.on.Attempt(ctx, fn)
}

func (s *Store) newSaveTx(tx session.Tx, on session.Session) saveTx {
	return saveTx{s.replica.ReferencesIn(on), s.projects.Lend(tx, on), outbox.NewWriter(on)}
}

// Join returns what a save needs of the replica and the outbox, in the host's own transaction:
// for app.NewWritePath and app.SaveProject. It changes none
// of the transaction's settings. The host commits as usual.
func (s *Store) Join(tx bun.Tx) ports.SaveTx { return s.join(session.Tx{Bun: &tx, SQL: tx.Tx}) }

// JoinSQL is [Store.Join] for a transaction of database/sql, whose driver must be pgx.
func (s *Store) JoinSQL(tx *sql.Tx) ports.SaveTx { return s.join(session.Tx{SQL: tx}) }

// JoinPgx is [Store.Join] for a transaction of pgx.
func (s *Store) JoinPgx(tx pgx.Tx) ports.SaveTx { return s.join(session.Tx{Pgx: tx}) }

func (s *Store) join(tx session.Tx) *saveTx {
	return new(s.newSaveTx(tx, session.Join(tx, s.pool.Config)))
}

// Atomically implements ports.ReplicaStore, under READ COMMITTED.
func (s *Store) Atomically(ctx context.Context, fn func(context.Context, ports.Tx) error) error {
	return s.transact(ctx, session.ReadCommitted, func(ctx context.Context, tx *transaction) error { return fn(ctx, tx) })
}

// View implements ports.ReplicaStore.
func (s *Store) View(ctx context.Context, fn func(context.Context, ports.Tx) error) error {
	return s.transact(ctx, session.Snapshot, func(ctx context.Context, tx *transaction) error { return fn(ctx, tx) })
}

// transact takes a transaction of ours from its beginning to its end.
func (s *Store) transact(ctx context.Context, level session.Isolation, fn func(context.Context, *transaction) error) error {
	var t *transaction
	err := session.Transact(ctx, s.begin, s.pool.Config, level, func(ctx context.Context, tx session.Tx, on session.Session) error {
		t = &transaction{s.newSaveTx(tx, on), s.replica.In(on), on}
		// A host's factory is the host's code too, so it runs before our settings are made.
		t.Projects()
		if err := on.SetUp(ctx); err != nil {
			return err
		}
		if err := fn(ctx, t); err != nil {
			return err
		}
		return on.PlanForDeferredTriggers(ctx)
	})
	if t == nil {
		return err
	}
	if err == nil {
		s.outbox.Committed(&t.Writer)
	}
	return t.End(err, func(place string) string { return t.NameRow(ctx, s.pool, place) })
}
