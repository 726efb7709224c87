package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

var inKazan = handbook.References{CountryID: 1, RegionID: 16, CityID: kazan().ID}

func places() []handbook.Record {
	return []handbook.Record{
		{Kind: handbook.Country, ID: 1, Name: "Russia"},
		{Kind: handbook.Region, ID: 16, Name: "Tatarstan"},
		kazan(),
	}
}

func riverside() project.Project {
	return project.Project{ID: uuid.New(), DeveloperID: uuid.New(), Name: "Riverside", References: inKazan}
}

// startRename has a consumer rename Kazan to Qazan, and returns once it waits for a lock.
func (h testHost) startRename(t *testing.T, store *postgres.Store) {
	t.Helper()
	broker := memory.NewBroker()
	for _, kind := range []string{"countries", "regions", "cities", "currencies"} {
		broker.CreateTopic("pin.handbook."+kind+".v1", 1)
	}
	broker.CreateTopic("pin.chessboard.handbook-sync-dlq.v1", 1)
	value := fmt.Appendf(nil, `{"Id":%d,"Name":"Qazan","ReplicaVersion":2}`, kazan().ID)
	must(t, broker.Publish(t.Context(), []event.Message{{Topic: "pin.handbook.cities.v1", Value: value}})[0])

	var running errgroup.Group
	running.Go(func() error {
		return app.NewHandbookSync(broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{}).Run(t.Context())
	})
	t.Cleanup(func() { must(t, running.Wait()) })
	h.eventually(t, "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
}

func (h testHost) eventually(t *testing.T, query string) {
	t.Helper()
	stacktest.Eventually(t, query, func() (found bool) {
		must(t, h.pool.QueryRow(t.Context(), "SELECT EXISTS ("+query+")").Scan(&found))
		return found
	})
}

const bothEvents = "SELECT FROM chessboard.pinsync_outbox HAVING array_agg(version ORDER BY seq) = '{1,2}'"

func TestAProjectSavedDuringARenameEndsWithTheNewName(t *testing.T) {
	onEachKind(t, func(t *testing.T, kind string) {
		h := newHost(t, kind)
		store := migrated(t, h.db, postgres.Config{})
		must(t, insert(t, store, places()...))
		must(t, h.joined(t.Context(), store, func(tx ports.SaveTx, _ execFunc) error {
			_, err := app.SaveProject(t.Context(), tx, riverside(), event.Trace{})
			must(t, err)
			h.startRename(t, store)
			return nil
		}))
		h.eventually(t, "SELECT FROM chessboard.projects WHERE city_name = 'Qazan'")
		h.eventually(t, bothEvents)
	})
}

func TestAHostsRowSavedDuringARenameEndsWithTheNewName(t *testing.T) {
	onEachKind(t, func(t *testing.T, kind string) {
		h, id := newHost(t, kind), uuid.New()
		store := h.sites(t)
		must(t, insert(t, store, places()...))
		must(t, h.joined(t.Context(), store, func(tx ports.SaveTx, exec execFunc) error {
			city, err := app.CheckReference(t.Context(), tx, kazan().Key())
			must(t, err)
			h.startRename(t, store)
			must(t, exec(t.Context(), fmt.Sprintf("INSERT INTO sites VALUES ('%s', 1, 16, 'Tatarstan', %d, '%s')", id, city.ID, city.Name)))
			return tx.Enqueue(t.Context(), event.Outgoing{AggregateID: id, Version: 1, Payload: []byte("{}")})
		}))
		h.eventually(t, "SELECT FROM sites WHERE city_name = 'Qazan'")
		h.eventually(t, bothEvents)
	})
}

func TestThePgxExampleSavesOrRefuses(t *testing.T) {
	h := newHost(t, "pgx")
	store := h.mapped(t, sitesSpec)
	if err := createSite(t.Context(), h.pool, store, uuid.New(), inKazan); !errors.Is(err, handbook.ErrCountryNotFound) {
		t.Errorf("an empty replica gave %v", err)
	}
	must(t, insert(t, store, places()...))
	must(t, createSite(t.Context(), h.pool, store, uuid.New(), inKazan))
	h.eventually(t, `SELECT FROM sites JOIN chessboard.pinsync_outbox ON aggregate_id = id
		WHERE convert_from(payload, 'UTF8') = format('{"id":"%s","version":1,"city_name":"Kazan"}', id)`)
}

func TestAJoinOfAnotherKindLacksOnlyTheHostsProjectStore(t *testing.T) {
	for _, test := range []struct{ lent, joined, want string }{
		{"sql", "pgx", "written on *sql.Tx"}, {"bun", "pgx", "written on bun.Tx"}, {"bun", "sql", "written on bun.Tx"}, {"pgx", "bun", "written on pgx.Tx"},
	} {
		h := newHost(t, test.lent)
		store := h.sites(t)
		must(t, insert(t, store, places()...))
		h.kind = test.joined
		must(t, joining{store, h}.Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) error {
			if err := findAll(ctx, tx); !strings.Contains(fmt.Sprint(err), test.want) {
				t.Errorf("%v: Find gave %v, want the cause", test, err)
			}
			_, err := app.Resolve(ctx, tx, inKazan, handbook.References{})
			return err
		}))
	}
}

func findAll(ctx context.Context, tx ports.Tx) error {
	return tx.Projects().Find(ctx, project.Filter{All: true}, func([]project.Placement) error { return nil })
}
