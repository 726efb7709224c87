package postgres_test

import (
	"context"
	"database/sql"
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/porttest"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// execFunc runs a host's own SQL in a transaction of any kind.
type execFunc func(ctx context.Context, statement string) error

func sqlExec(tx *sql.Tx) execFunc {
	return func(ctx context.Context, statement string) error {
		_, err := tx.ExecContext(ctx, statement)
		return err
	}
}

func pgxExec(tx pgx.Tx) execFunc {
	return func(ctx context.Context, statement string) error {
		_, err := tx.Exec(ctx, statement)
		return err
	}
}

// testHost has a pool and a table of sites, and writes on one kind of transaction.
type testHost struct {
	kind string
	pool *pgxpool.Pool
	db   *bun.DB
}

// newHost's connections have planner settings that are neither ours nor the server's.
func newHost(t *testing.T, kind string) testHost {
	t.Helper()
	cfg, err := pgxpool.ParseConfig(stacktest.PostgresDSN(t))
	must(t, err)
	cfg.MaxConns = 16
	cfg.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "SET plan_cache_mode = force_custom_plan; SET jit = on; SET synchronous_commit = off")
		return err
	}
	pool, err := pgxpool.NewWithConfig(t.Context(), cfg)
	must(t, err)
	h := testHost{kind, pool, postgres.FromPool(pool)}
	t.Cleanup(func() {
		must(t, h.db.Close())
		pool.Close()
	})
	h.exec(t, createSites)
	return h
}

func onEachKind(t *testing.T, test func(t *testing.T, kind string)) {
	t.Helper()
	for _, kind := range []string{"bun", "sql", "pgx"} {
		t.Run(kind, func(t *testing.T) { test(t, kind) })
	}
}

func (h testHost) exec(t *testing.T, statement string) {
	t.Helper()
	_, err := h.pool.Exec(t.Context(), statement)
	must(t, err)
}

// lending returns a store whose projects are what wrap makes of the sites.
func (h testHost) lending(cfg postgres.Config, wrap func(sites ports.ProjectStore, exec execFunc) ports.ProjectStore) *postgres.Store {
	onSQL := func(tx *sql.Tx) ports.ProjectStore { return wrap(sqlSitesIn(tx), sqlExec(tx)) }
	switch h.kind {
	case "sql":
		return postgres.NewSQLStore(h.db, onSQL, cfg)
	case "pgx":
		return postgres.NewPgxStore(h.db, func(tx pgx.Tx) ports.ProjectStore { return wrap(pgxSitesIn(tx), pgxExec(tx)) }, cfg)
	}
	return postgres.NewStore(h.db, func(tx bun.Tx) ports.ProjectStore { return onSQL(tx.Tx) }, cfg)
}

func (h testHost) sites(t *testing.T) *postgres.Store {
	t.Helper()
	store := h.lending(postgres.Config{}, func(sites ports.ProjectStore, _ execFunc) ports.ProjectStore { return sites })
	must(t, store.Migrate(t.Context()))
	return store
}

// joined runs fn in a transaction of the host's own.
func (h testHost) joined(ctx context.Context, store *postgres.Store, fn func(ports.SaveTx, execFunc) error) error {
	if h.kind == "pgx" {
		return pgx.BeginFunc(ctx, h.pool, func(tx pgx.Tx) error { return fn(store.JoinPgx(tx), pgxExec(tx)) })
	}
	return h.db.RunInTx(ctx, nil, func(_ context.Context, tx bun.Tx) error {
		if h.kind == "sql" {
			return fn(store.JoinSQL(tx.Tx), sqlExec(tx.Tx))
		}
		return fn(store.Join(tx), sqlExec(tx.Tx))
	})
}

func TestAHostsProjectStoreOnEachKind(t *testing.T) {
	onEachKind(t, func(t *testing.T, kind string) {
		h := newHost(t, kind)
		store := h.sites(t)
		porttest.ProjectStore(t, func(t *testing.T) porttest.ProjectFixture {
			t.Helper()
			h.exec(t, "DELETE FROM sites")
			return porttest.ProjectFixture{Store: store, Put: func(p project.Placement) error {
				_, err := h.pool.Exec(t.Context(), "INSERT INTO sites VALUES ($1, $2, $3, $4, $5, $6)",
					p.ID, p.Version, p.RegionID, p.RegionName, p.CityID, p.CityName)
				return err
			}}
		})
	})
}

func TestReplicaStoreOnPgx(t *testing.T) {
	porttest.ReplicaStore(t, func(t *testing.T) ports.ReplicaStore {
		t.Helper()
		return newHost(t, "pgx").sites(t)
	})
}

// joining is a store whose every transaction is the host's own.
type joining struct {
	*postgres.Store
	host testHost
}

func (j joining) Atomically(ctx context.Context, fn func(context.Context, ports.Tx) error) error {
	return j.host.joined(ctx, j.Store, func(tx ports.SaveTx, exec execFunc) error { return fn(ctx, saveOnly{SaveTx: tx, exec: exec}) })
}

// saveOnly passes for a ports.Tx in the suites that use only what a save does.
type saveOnly struct {
	ports.SaveTx
	lacking
	exec execFunc
}

type lacking struct{ ports.Tx }

// Attempt is the host's own savepoint.
func (tx saveOnly) Attempt(ctx context.Context, fn func() error) error {
	if err := tx.exec(ctx, "SAVEPOINT host"); err != nil {
		return err
	}
	if err := fn(); err != nil {
		return errors.Join(err, tx.exec(ctx, "ROLLBACK TO host"))
	}
	return nil
}

func TestAJoinGivesOnlyWhatASaveNeeds(t *testing.T) {
	onEachKind(t, func(t *testing.T, kind string) {
		h := newHost(t, kind)
		must(t, h.joined(t.Context(), h.sites(t), func(tx ports.SaveTx, _ execFunc) error {
			if _, whole := tx.(ports.Tx); whole {
				t.Error("a host can write the replica through it")
			}
			return nil
		}))
	})
}

func TestTheBuiltInTableInAHostsTransactionOfEachKind(t *testing.T) {
	onEachKind(t, func(t *testing.T, kind string) {
		h := newHost(t, kind)
		store := migrated(t, h.db, postgres.Config{})
		porttest.ProjectRepository(t, func(t *testing.T) ports.ReplicaStore {
			t.Helper()
			h.exec(t, "DELETE FROM chessboard.projects")
			return joining{store, h}
		})
	})
}
