package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/portmock"
	"github.com/pin-chessboard/pinsync/ports/porttest"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// wrappedProjects is a host's decorator, which knows only the port.
type wrappedProjects struct{ ports.ProjectStore }

func wrap(factory postgres.ProjectFactory) postgres.ProjectFactory {
	return func(tx bun.Tx) ports.ProjectStore { return wrappedProjects{factory(tx)} }
}

func (h testHost) wrappedBuiltIn(t *testing.T) *postgres.Store {
	t.Helper()
	migrated(t, h.db, postgres.Config{})
	return postgres.NewStore(h.db, wrap(postgres.NewProjects(h.db, jsoncodec.EncodeProject, postgres.Config{}).In), postgres.Config{})
}

func (h testHost) wrappedMapped(t *testing.T, spec postgres.ProjectSpec) *postgres.Store {
	t.Helper()
	projects, err := postgres.NewMappedProjects(h.db, spec, postgres.Config{})
	must(t, err)
	store := postgres.NewStore(h.db, wrap(projects.In), postgres.Config{})
	must(t, store.Migrate(t.Context()))
	return store
}

func TestAWrappedTableIsStillChecked(t *testing.T) {
	h := withEstate(t)
	for want, test := range map[string]struct {
		store            *postgres.Store
		dropIndex, spoil string
	}{
		`"CityName" is missing`: {h.wrappedMapped(t, estates()), "DROP INDEX by_city", `ALTER TABLE "Estates" RENAME "CityName" TO town`},
		"projects.city_name":    {h.wrappedBuiltIn(t), "DROP INDEX chessboard.projects_city_id", "ALTER TABLE chessboard.projects RENAME city_name TO town"},
	} {
		must(t, test.store.CheckShape(t.Context()))
		h.exec(t, test.dropIndex)
		if warnings, err := test.store.Warnings(t.Context()); len(warnings) != 1 || warnings[0].Name != "missing-index" {
			t.Errorf("without an index: %v, %v", warnings, err)
		}
		h.exec(t, test.spoil)
		if err := test.store.CheckShape(t.Context()); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestATableBehindAFailingWrapperDoesNotPassUnchecked(t *testing.T) {
	h := withEstate(t)
	h.wrappedMapped(t, estates())
	h.exec(t, `ALTER TABLE "Estates" RENAME "CityName" TO town`)
	projects, err := postgres.NewMappedProjects(h.db, estates(), postgres.Config{})
	must(t, err)
	outage := errors.New("the wrapper is not ready")
	store := postgres.NewStore(h.db, func(tx bun.Tx) ports.ProjectStore {
		if outage == nil {
			return wrappedProjects{projects.In(tx)}
		}
		return &portmock.ProjectStoreMock{FindFunc: func(context.Context, project.Filter, func([]project.Placement) error) error { return outage }}
	}, postgres.Config{})

	if err := store.CheckShape(t.Context()); !errors.Is(err, outage) {
		t.Errorf("during the outage: got %v, want %v", err, outage)
	}
	outage = nil
	if err := store.CheckShape(t.Context()); !strings.Contains(fmt.Sprint(err), `"CityName" is missing`) {
		t.Errorf("after the outage: got %v, want the missing column", err)
	}
}

func TestAWrappedBuiltInTableSavesInATransactionOfEachKind(t *testing.T) {
	onEachKind(t, func(t *testing.T, kind string) {
		h := newHost(t, kind)
		porttest.ProjectRepository(t, func(t *testing.T) ports.ReplicaStore {
			t.Helper()
			store := h.wrappedBuiltIn(t)
			h.exec(t, "DELETE FROM chessboard.projects")
			return joining{store, h}
		})
	})
}

func TestAWrappedMappedTableJoinsEachKindUnderTheRightSettings(t *testing.T) {
	h := withEstate(t)
	h.exec(t, createExpect+`CREATE TRIGGER each AFTER UPDATE ON "Estates" FOR EACH ROW EXECUTE FUNCTION expecting(`+hostSettings+")")
	store := h.wrappedMapped(t, estates())
	stores := []ports.ReplicaStore{store}
	for _, h.kind = range []string{"bun", "sql", "pgx"} {
		stores = append(stores, joining{store, h})
	}
	for i, store := range stores {
		if events, err := renameCity(t.Context(), store, fmt.Sprint("Name ", i)); len(events) != 1 || err != nil {
			t.Errorf("rename %d gave %v, %v", i, events, err)
		}
	}
}

func TestAHeldProjectOfAWrappedTableIsNamed(t *testing.T) {
	h := withEstate(t)
	store := h.wrappedMapped(t, estates())
	h.hold(t, `SELECT FROM "Estates" FOR UPDATE`)
	err := store.Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) error {
		must(t, tx.LimitLockWaits(ctx, 50*time.Millisecond))
		return tx.Projects().Find(ctx, project.Filter{CityIDs: []int64{7}}, func([]project.Placement) error { return nil })
	})
	if !errors.Is(err, ports.ErrLockWait) || !strings.Contains(err.Error(), "on project "+firstID) {
		t.Errorf("got %v, want a wait that names the project", err)
	}
}

func TestAHostsOwnStoreIsAskedOnceWhatItWraps(t *testing.T) {
	h := newHost(t, "bun")
	own := &portmock.ProjectStoreMock{FindFunc: func(context.Context, project.Filter, func([]project.Placement) error) error { return nil }}
	store := h.lending(postgres.Config{}, func(ports.ProjectStore, execFunc) ports.ProjectStore { return own })
	must(t, store.Migrate(t.Context()))
	must(t, store.CheckShape(t.Context()))
	must(t, store.CheckShape(t.Context()))
	err := store.Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) error {
		_, err := app.SaveProject(ctx, tx, riverside(), event.Trace{})
		return err
	})
	if calls := len(own.FindCalls()); calls != 1 || !errors.Is(err, ports.ErrNoBuiltInProjects) {
		t.Errorf("Find was called %d times, and the save gave %v", calls, err)
	}
}

type (
	wrappedStore struct{ ports.ReplicaStore }
	wrappedTx    struct{ ports.Tx }
)

func (s wrappedStore) Atomically(ctx context.Context, fn func(context.Context, ports.Tx) error) error {
	return s.ReplicaStore.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error { return fn(ctx, wrappedTx{tx}) })
}

// Each writer here holds the city until the next has it too or waits for it, so the row is
// never free. Only a rename that keeps later writers back can get it.
func TestARenameThroughAWrappedTxGetsItsTurnAmongBusyWriters(t *testing.T) {
	h := newHost(t, "bun")
	store := migrated(t, h.db, postgres.Config{})
	c := h.consumerThrough(t, store, wrappedStore{store})
	resolve := func(tx pgx.Tx) <-chan string {
		name := make(chan string, 1)
		go func() {
			names, _ := app.Resolve(t.Context(), wrappedTx{saveOnly{SaveTx: store.JoinPgx(tx)}}, inKazan, handbook.References{})
			name <- names.City
		}()
		return name
	}
	holder := h.hold(t, "SELECT")
	<-resolve(holder)
	c.send(cityEvent(kazan().ID, "Qazan", 2))
	c.start()
	stacktest.Eventually(t, "a writer to see the new name", func() bool {
		next := h.hold(t, "SELECT")
		name := resolve(next)
		stacktest.Eventually(t, "the next writer to hold the city or wait", func() (waits bool) {
			must(t, h.pool.QueryRow(t.Context(), "SELECT cardinality(pg_blocking_pids($1)) > 0", next.Conn().PgConn().PID()).Scan(&waits))
			return waits || len(name) > 0
		})
		must(t, holder.Commit(t.Context()))
		holder = next
		return <-name == "Qazan"
	})
}
