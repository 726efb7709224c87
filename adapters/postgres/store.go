package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/ports"
)

const defaultTimeout = 30 * time.Second

// Config configures a Store or Projects.
type Config struct {
	// Schema holds all the tables; default "chessboard".
	Schema string
	// Timeout bounds each statement, and each step of a host's project store;
	// default 30 s. The server ends a transaction of ours that is idle for half as
	// long, so that a frozen instance cannot keep its locks.
	Timeout time.Duration
}

func (cfg Config) withDefaults() Config {
	return Config{Schema: cmp.Or(cfg.Schema, "chessboard"), Timeout: cmp.Or(cfg.Timeout, defaultTimeout)}
}

// ProjectFactory makes a project store on the transaction that it is lent.
type ProjectFactory func(tx bun.Tx) ports.ProjectStore

// Store is the replica and the outbox. It is safe for concurrent use.
type Store struct {
	db       *bun.DB
	pool     session
	begin    beginFunc
	projects lender
	enqueued chan struct{}
	names    namesQueries
	// sawRecordColumn says that the inbox was last seen with its record_id.
	sawRecordColumn atomic.Bool
	// outboxFits says that the outbox has passed its check.
	outboxFits atomic.Bool
}

var (
	_ ports.ReplicaStore = (*Store)(nil)
	_ ports.LedgerIndex  = (*Store)(nil)
	_ ports.TableChecker = (*Store)(nil)
	_ ports.Outbox       = (*Store)(nil)
)

// NewStore returns a Store whose renames reach the given projects: [MappedProjects.In],
// [Projects.In] for the built-in table, a host's own store, or nil for none.
func NewStore(db *bun.DB, projects ProjectFactory, cfg Config) *Store {
	return newStore(db, beginBun(db), lendAs(projects, anyTx.asBun), cfg)
}

// NewSQLStore is [NewStore] for a project store that is written on database/sql.
func NewSQLStore(db *bun.DB, projects func(*sql.Tx) ports.ProjectStore, cfg Config) *Store {
	return newStore(db, beginBun(db), lendAs(projects, anyTx.asSQL), cfg)
}

// NewPgxStore is [NewStore] for a project store that is written on pgx.
func NewPgxStore(db *bun.DB, projects func(pgx.Tx) ports.ProjectStore, cfg Config) *Store {
	return newStore(db, beginPgx(db), lendAs(projects, anyTx.asPgx), cfg)
}

func newStore(db *bun.DB, begin beginFunc, projects lender, cfg Config) *Store {
	cfg = cfg.withDefaults()
	return &Store{
		db: db, pool: session{cfg: cfg, on: sqlConn{db.DB}}, names: newNamesQueries(cfg),
		begin: begin, projects: projects, enqueued: make(chan struct{}, 1),
	}
}

// Join returns the replica and the outbox as the host's own transaction sees them,
// for app.Resolve, app.CheckReference, app.SaveProject and Enqueue. It changes none
// of the transaction's settings. The host commits as usual.
func (s *Store) Join(tx bun.Tx) ports.Tx { return s.join(anyTx{bun: &tx, sql: tx.Tx}) }

// JoinSQL is [Store.Join] for a transaction of database/sql, whose driver must be pgx.
func (s *Store) JoinSQL(tx *sql.Tx) ports.Tx { return s.join(anyTx{sql: tx}) }

// JoinPgx is [Store.Join] for a transaction of pgx.
func (s *Store) JoinPgx(tx pgx.Tx) ports.Tx { return s.join(anyTx{pgx: tx}) }

func (s *Store) join(tx anyTx) *transaction {
	return s.lend(tx, session{cfg: s.pool.cfg, on: tx.conn()})
}

func (s *Store) lend(tx anyTx, on session) *transaction {
	return &transaction{session: on, store: s, tx: tx}
}

// Atomically implements ports.ReplicaStore, under READ COMMITTED.
func (s *Store) Atomically(ctx context.Context, fn func(context.Context, ports.Tx) error) error {
	var t *transaction
	err := transact(ctx, s.begin, s.pool.cfg, readCommitted, func(ctx context.Context, tx anyTx, on session) error {
		t = s.lend(tx, on)
		return t.run(ctx, fn)
	})
	if t != nil {
		err = t.explainWait(ctx, err)
	}
	if err == nil && t.enqueued {
		select {
		case s.enqueued <- struct{}{}:
		default:
		}
	}
	return err
}

// View implements ports.ReplicaStore.
func (s *Store) View(ctx context.Context, fn func(context.Context, ports.Tx) error) error {
	return transact(ctx, s.begin, s.pool.cfg, snapshot, func(ctx context.Context, tx anyTx, on session) error {
		return s.lend(tx, on).run(ctx, fn)
	})
}
