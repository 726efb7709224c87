package postgres_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/porttest"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

const waitingForStandby = " FROM pg_stat_activity WHERE wait_event = 'SyncRep'"

func enqueueVersion(ctx context.Context, store *postgres.Store, version int64) error {
	return store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
		return tx.Enqueue(ctx, event.Outgoing{AggregateID: uuid.UUID{1}, Version: version, Payload: []byte("{}")})
	})
}

// dispatchVersions returns the versions that one round has sent.
func dispatchVersions(ctx context.Context, store *postgres.Store) (versions []int64, err error) {
	_, err = store.Dispatch(ctx, 100, func(_ context.Context, waiting []ports.Waiting) (result ports.Dispatched) {
		for _, w := range waiting {
			versions = append(versions, w.Version)
			result.Sent = append(result.Sent, w.Seq)
		}
		return result
	})
	return versions, err
}

func awaitTrue(t *testing.T, db *bun.DB, query string) {
	t.Helper()
	stacktest.Eventually(t, query, func() (yes bool) {
		return db.QueryRowContext(t.Context(), query).Scan(&yes) == nil && yes
	})
}

// wrappedDriver hides pgx's connection, as a tracing driver does.
type wrappedDriver struct{ driver.Connector }

func (w wrappedDriver) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := w.Connector.Connect(ctx)
	native, _ := conn.(*stdlib.Conn)
	return struct{ *stdlib.Conn }{native}, err
}

func TestNothingIsSentThatTheSynchronousStandbyLacks(t *testing.T) {
	pair := startPair(t)
	ctx := t.Context()
	dsn := pair.Primary().DSN("postgres")
	admin := open(t, dsn)
	store := migrated(t, admin, postgres.Config{})
	for _, statement := range []string{"ALTER SYSTEM SET synchronous_standby_names = '*'", "SELECT pg_reload_conf()"} {
		_, err := admin.ExecContext(ctx, statement)
		must(t, err)
	}
	awaitTrue(t, admin, "SELECT sync_state = 'sync' FROM pg_stat_replication")
	must(t, pair.Standby().Kill())

	// Version 1 shows because our watchdog gives up, and version 2 because an operator cancels.
	hasty := postgres.Config{Timeout: 2 * time.Second}
	if enqueueVersion(ctx, postgres.NewStore(admin, nil, hasty), 1) == nil {
		t.Fatal("a commit did not wait for the standby")
	}
	awaitTrue(t, admin, "SELECT count(*) = 1 FROM chessboard.pinsync_outbox")
	cancelled := func(commit func() error) error {
		awaitTrue(t, admin, "SELECT count(*) = 0"+waitingForStandby)
		done := make(chan error, 1)
		go func() { done <- commit() }()
		awaitTrue(t, admin, "SELECT pg_cancel_backend(pid)"+waitingForStandby)
		return <-done
	}
	must(t, cancelled(func() error { return enqueueVersion(ctx, store, 2) }))

	round := func(db *bun.DB, cfg postgres.Config) error {
		sent, err := dispatchVersions(ctx, postgres.NewStore(db, nil, cfg))
		if len(sent) > 0 {
			t.Errorf("sent versions %v, which the standby lacks", sent)
		}
		return err
	}
	wantBlamed := func(what string, err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), "synchronous standby") {
			t.Errorf("%s: got %v, want the standby named", what, err)
		}
		awaitTrue(t, admin, "SELECT count(*) = 0 FROM pg_locks WHERE locktype = 'advisory'")
	}
	pool, err := pgxpool.New(ctx, dsn+"&synchronous_commit=local&client_min_messages=error")
	must(t, err)
	defer pool.Close()
	hosts := postgres.FromPool(pool)
	defer hosts.Close()
	cfg, err := pgx.ParseConfig(dsn)
	must(t, err)
	wrapped := postgres.FromSQL(sql.OpenDB(wrappedDriver{stdlib.GetConnector(*cfg)}))
	defer wrapped.Close()

	wantBlamed("a round that times out", round(admin, hasty))
	wantBlamed("one on a wrapped driver", round(wrapped, hasty))
	wantBlamed("one that is cancelled", cancelled(func() error { return round(admin, postgres.Config{}) }))
	wantBlamed("one on a host's pool", cancelled(func() error { return round(hosts, postgres.Config{}) }))

	// Version 3 shows after the round has begun to wait, so its commit says nothing of that one.
	sent := make(chan []int64, 1)
	go func() {
		versions, _ := dispatchVersions(ctx, store)
		sent <- versions
	}()
	awaitTrue(t, admin, "SELECT count(*) = 1"+waitingForStandby)
	must(t, enqueueVersion(ctx, postgres.NewStore(hosts, nil, postgres.Config{}), 3))
	must(t, pair.Standby().Start(ctx))
	if got := <-sent; !slices.Equal(got, []int64{1, 2}) {
		t.Errorf("sent %v once the standby was back, want 1 and 2", got)
	}
	got, err := dispatchVersions(ctx, postgres.NewStore(wrapped, nil, postgres.Config{}))
	if err != nil || !slices.Equal(got, []int64{3}) {
		t.Errorf("sent %v, %v in the next round, want 3", got, err)
	}
}

func TestOutboxWithAsynchronousCommits(t *testing.T) {
	porttest.Outbox(t, func(t *testing.T) (ports.ReplicaStore, ports.Outbox) {
		t.Helper()
		store := migrated(t, open(t, stacktest.PostgresDSN(t)+"&synchronous_commit=off"), postgres.Config{})
		return store, store
	})
}

func TestAnAsynchronousCommitIsOnDiskBeforeItsEventIsSent(t *testing.T) {
	dsn := stacktest.PostgresDSN(t)
	admin := open(t, dsn)
	store := migrated(t, open(t, dsn+"&synchronous_commit=off"), postgres.Config{})
	for version := range int64(5) {
		must(t, enqueueVersion(t.Context(), store, version))
		var committed string
		must(t, admin.QueryRowContext(t.Context(), "SELECT pg_current_wal_insert_lsn()::text").Scan(&committed))
		var flushed bool
		_, err := store.Dispatch(t.Context(), 1, func(ctx context.Context, waiting []ports.Waiting) ports.Dispatched {
			must(t, admin.QueryRowContext(ctx, "SELECT pg_current_wal_flush_lsn() >= ?::pg_lsn", committed).Scan(&flushed))
			return ports.Dispatched{Sent: []int64{waiting[0].Seq}}
		})
		if err != nil || !flushed {
			t.Fatalf("version %d: flushed is %t, %v", version, flushed, err)
		}
	}
}
