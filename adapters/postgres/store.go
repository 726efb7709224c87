package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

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
	projects ProjectFactory
	enqueued chan struct{}
}

var (
	_ ports.ReplicaStore = (*Store)(nil)
	_ ports.Outbox       = (*Store)(nil)
)

// NewStore returns a Store whose renames reach the given projects: the host's own,
// [Projects.In] for the built-in table, or nil for none.
func NewStore(db *bun.DB, projects ProjectFactory, cfg Config) *Store {
	return &Store{
		db: db, pool: session{cfg: cfg.withDefaults(), on: db.DB},
		projects: projects, enqueued: make(chan struct{}, 1),
	}
}

// Join returns the replica and the outbox as the host's own transaction sees them,
// for app.Resolve, app.SaveProject and Enqueue. The host commits as usual.
func (s *Store) Join(tx bun.Tx) ports.Tx { return s.lend(tx, session{cfg: s.pool.cfg, on: tx.Tx}) }

func (s *Store) lend(tx bun.Tx, on session) *transaction {
	t := &transaction{session: on}
	if s.projects != nil {
		t.projects = s.projects(tx)
	}
	if _, builtIn := t.projects.(ports.ProjectRepository); t.projects != nil && !builtIn {
		t.projects = hostProjects{t.projects, on}
	}
	return t
}

// Atomically implements ports.ReplicaStore, under READ COMMITTED.
func (s *Store) Atomically(ctx context.Context, fn func(context.Context, ports.Tx) error) error {
	var t *transaction
	err := transact(ctx, s.db, s.pool.cfg, readCommitted(), func(ctx context.Context, tx bun.Tx, on session) error {
		t = s.lend(tx, on)
		return fn(ctx, t)
	})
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
	snapshot := &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}
	return transact(ctx, s.db, s.pool.cfg, snapshot, func(ctx context.Context, tx bun.Tx, on session) error {
		return fn(ctx, s.lend(tx, on))
	})
}

func readCommitted() *sql.TxOptions { return &sql.TxOptions{Isolation: sql.LevelReadCommitted} }

// txSettings has each statement planned once, on an index. Statistics lag far behind
// a bootstrap, and would have each batch scan the whole of a growing table. For the
// same reason our joins say "id BETWEEN u.id AND u.id": unlike "=", it leaves the
// planner nothing but one index probe for each row.
const txSettings = `SET LOCAL idle_in_transaction_session_timeout = %d;
	SET LOCAL enable_seqscan = off; SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL jit = off`

// transact bounds each step of a transaction rather than the whole, which a large
// rename may rightly make long.
func transact(ctx context.Context, db *bun.DB, cfg Config, opts *sql.TxOptions, fn func(context.Context, bun.Tx, session) error) error {
	stalled := fmt.Errorf("postgres made no progress for %s: %w", cfg.Timeout, context.DeadlineExceeded)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(cfg.Timeout, func() { cancel(stalled) })
	defer watchdog.Stop()

	err := db.RunInTx(ctx, opts, func(ctx context.Context, tx bun.Tx) error {
		defer watchdog.Reset(cfg.Timeout) // for the commit or the rollback
		on := session{cfg: cfg, on: tx.Tx, watchdog: watchdog}
		if _, err := on.exec(ctx, fmt.Sprintf(txSettings, cfg.Timeout.Milliseconds()/2)); err != nil {
			return err
		}
		return fn(ctx, tx, on)
	})
	if err != nil && errors.Is(context.Cause(ctx), stalled) {
		return stalled
	}
	return classify(err)
}
