package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/proxy"
	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func startPair(t *testing.T) *stack.PostgresPair {
	t.Helper()
	if testing.Short() {
		t.Skip("needs servers, which -short rules out")
	}
	t.Parallel()
	pair, err := stack.StartPostgresPair(t.Context(), stack.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, pair.Close()) })
	return pair
}

// listing names the addresses in order, and waits only a second for a silent one.
func listing(pair *stack.PostgresPair, database string, addrs ...string) string {
	node := pair.Nodes[0]
	return strings.Replace(node.DSN(database), node.Addr(), strings.Join(addrs, ","), 1) + "&connect_timeout=1"
}

func linkTo(t *testing.T, server *stack.Postgres) (*proxy.Link, string) {
	t.Helper()
	addr, err := stack.FreeAddr()
	must(t, err)
	link, err := proxy.Start(addr, server.Addr())
	must(t, err)
	t.Cleanup(link.Cut)
	return link, addr
}

// reaches reports whether db's next statement runs on server.
func reaches(ctx context.Context, db *bun.DB, server *stack.Postgres) bool {
	var port string
	return db.QueryRowContext(ctx, "SHOW port").Scan(&port) == nil && strings.HasSuffix(server.Addr(), ":"+port)
}

// sleepOn starts a statement that has no deadline, and returns once the server runs it.
func sleepOn(t *testing.T, db *bun.DB, seconds int) <-chan error {
	t.Helper()
	ended, statement := make(chan error, 1), fmt.Sprintf("SELECT pg_sleep(%d)", seconds)
	go func() {
		_, err := db.ExecContext(t.Context(), statement)
		ended <- err
	}()
	stacktest.Eventually(t, "the statement to run", func() bool {
		return db.QueryRowContext(t.Context(), "SELECT 1 FROM pg_stat_activity WHERE query = ?", statement).Scan(new(int)) == nil
	})
	return ended
}

func TestAPoolFollowsThePromotedStandby(t *testing.T) {
	pair := startPair(t)
	for name, fail := range map[string]func(*stack.Postgres, *proxy.Link) error{
		"killed":  func(old *stack.Postgres, _ *proxy.Link) error { return old.Kill() },
		"frozen":  func(old *stack.Postgres, _ *proxy.Link) error { return old.Freeze() },
		"cut off": func(_ *stack.Postgres, link *proxy.Link) error { return link.Stall() },
		"read-only": func(old *stack.Postgres, _ *proxy.Link) error {
			db := open(t, old.DSN("postgres"))
			_, setErr := db.ExecContext(t.Context(), "ALTER SYSTEM SET default_transaction_read_only = on")
			_, reloadErr := db.ExecContext(t.Context(), "SELECT pg_reload_conf()")
			return errors.Join(setErr, reloadErr)
		},
	} {
		t.Run(name, func(t *testing.T) {
			link, primary := linkTo(t, pair.Primary())
			dsns := []string{listing(pair, "postgres", primary, pair.Standby().Addr()), listing(pair, "postgres", pair.Standby().Addr(), primary)}
			pools := []*bun.DB{open(t, dsns[0]), open(t, dsns[1])}
			inFlight := []<-chan error{sleepOn(t, pools[0], 1000), sleepOn(t, pools[1], 1001)}

			must(t, fail(pair.Primary(), link))
			must(t, pair.Promote(t.Context()))
			for i, db := range pools {
				stacktest.Eventually(t, "the statement in flight to end", func() bool { return len(inFlight[i]) == 1 })
				stacktest.Eventually(t, "the new primary", func() bool { return reaches(t.Context(), db, pair.Primary()) })
				if !reaches(t.Context(), open(t, dsns[i]), pair.Primary()) {
					t.Errorf("a new pool for %s missed the new primary", dsns[i])
				}
			}
			must(t, pair.Rejoin(t.Context()))
		})
	}
}

func TestALongStatementGoesOnUntilAnotherServerTakesOver(t *testing.T) {
	pair := startPair(t)
	// Two ways to one server, like two poolers. The first falls silent for new connections and statements.
	link, addr := linkTo(t, pair.Primary())
	db := open(t, listing(pair, "postgres", pair.Standby().Addr(), addr, pair.Primary().Addr()))
	ended := sleepOn(t, db, 5)
	must(t, link.Stall())
	must(t, <-ended)
}

func TestWhichOfSeveralHostsIsUsed(t *testing.T) {
	pair := startPair(t)
	primary, standby := pair.Primary(), pair.Standby()
	both := listing(pair, "postgres", standby.Addr(), primary.Addr())
	for dsn, want := range map[string]*stack.Postgres{
		both: primary, both + "&target_session_attrs=read-write": primary,
		both + "&target_session_attrs=any": standby, both + "&target_session_attrs=standby": standby,
		listing(pair, "postgres", primary.Addr(), standby.Addr()) + "&target_session_attrs=prefer-standby": standby,
		listing(pair, "postgres", primary.Addr(), primary.Addr()) + "&target_session_attrs=prefer-standby": primary,
		listing(pair, "postgres", standby.Addr()):                                                          standby,
		listing(pair, "postgres", standby.Addr(), standby.Addr()):                                          standby,
	} {
		if !reaches(t.Context(), open(t, dsn), want) {
			t.Errorf("%s did not reach %s", dsn, want.Addr())
		}
	}

	fresh := listing(pair, "fresh", standby.Addr(), primary.Addr())
	must(t, postgres.CreateDatabase(t.Context(), fresh))
	db := open(t, fresh)
	migrated(t, db, postgres.Config{})

	must(t, primary.Kill())
	stacktest.Eventually(t, "one line about both hosts, and no step back to the standby", func() bool {
		line := fmt.Sprint(db.PingContext(t.Context()))
		return strings.Contains(line, standby.Addr()+": read only") && strings.Contains(line, primary.Addr()) && !strings.Contains(line, "\n")
	})
}

func TestAConnectionThatRefusedAWriteIsNotUsedAgain(t *testing.T) {
	store, db := newStore(t)
	db.SetMaxOpenConns(1)
	_, err := db.ExecContext(t.Context(), "SET default_transaction_read_only = on")
	must(t, err)
	if _, err := store.ExpireMarks(t.Context(), 0, 1); !errors.Is(err, ports.ErrUnavailable) {
		t.Errorf("got %v, want the store to be unavailable", err)
	}
	_, err = store.ExpireMarks(t.Context(), 0, 1)
	must(t, err)
}

func TestAHostsPoolFollowsByItsOwnSettings(t *testing.T) {
	pair := startPair(t)
	pool, err := pgxpool.New(t.Context(), pair.DSN("postgres")+"&connect_timeout=1")
	must(t, err)
	defer pool.Close()
	db := postgres.FromPool(pool)
	defer db.Close()
	migrated(t, db, postgres.Config{})
	must(t, pair.AwaitStandby(t.Context()))

	must(t, pair.Primary().Freeze())
	must(t, pair.Promote(t.Context()))
	store := postgres.NewStore(db, nil, postgres.Config{Timeout: 3 * time.Second})
	stacktest.Eventually(t, "a write", func() bool {
		_, err := store.ExpireMarks(t.Context(), 0, 1)
		return err == nil
	})
	must(t, pair.Standby().Kill()) // or closing the pool would wait for it
}
