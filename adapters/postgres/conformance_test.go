package postgres_test

import (
	"fmt"
	"testing"

	"github.com/google/uuid"
	"github.com/uptrace/bun"
	"go.uber.org/goleak"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/porttest"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m, func() error { return goleak.Find() }) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dsn string) *bun.DB {
	t.Helper()
	db, err := postgres.Open(dsn)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func migrated(t *testing.T, db *bun.DB, cfg postgres.Config) *postgres.Store {
	t.Helper()
	projects := postgres.NewProjects(db, jsoncodec.EncodeProject, cfg)
	store := postgres.NewStore(db, projects.In, cfg)
	must(t, store.Migrate(t.Context()))
	must(t, projects.Migrate(t.Context()))
	return store
}

func newStore(t *testing.T) (*postgres.Store, *bun.DB) {
	t.Helper()
	db := open(t, stacktest.PostgresDSN(t))
	return migrated(t, db, postgres.Config{}), db
}

func replicaStore(t *testing.T) ports.ReplicaStore {
	t.Helper()
	store, _ := newStore(t)
	return store
}

func TestReplicaStore(t *testing.T)      { porttest.ReplicaStore(t, replicaStore) }
func TestProjectRepository(t *testing.T) { porttest.ProjectRepository(t, replicaStore) }

func TestOutbox(t *testing.T) {
	porttest.Outbox(t, func(t *testing.T) (ports.ReplicaStore, ports.Outbox) {
		t.Helper()
		store, _ := newStore(t)
		return store, store
	})
}

func TestProjectEncoding(t *testing.T) {
	porttest.ProjectEncoding(t, func(t *testing.T, encode ports.ProjectEncoder) ports.ReplicaStore {
		t.Helper()
		_, db := newStore(t)
		return postgres.NewStore(db, postgres.NewProjects(db, encode, postgres.Config{}).In, postgres.Config{})
	})
}

func TestProjectStore(t *testing.T) {
	open := func(t *testing.T) porttest.ProjectFixture {
		t.Helper()
		store, db := newStore(t)
		return porttest.ProjectFixture{Store: store, Put: func(p project.Placement) error {
			_, err := db.ExecContext(t.Context(), `
				SET LOCAL synchronous_commit = off;
				INSERT INTO chessboard.projects (id, developer_id, name, country_id, region_id, region_name, city_id, city_name, version)
				VALUES (?, ?, 'Riverside', 1, ?, ?, ?, ?, ?)`, p.ID, uuid.New(), p.RegionID, p.RegionName, p.CityID, p.CityName, p.Version)
			return err
		}}
	}
	porttest.ProjectStore(t, open)
	porttest.ProjectEvents(t, open)
}

func TestPlaces(t *testing.T) {
	porttest.Places(t, func(t *testing.T) porttest.PlacesFixture {
		t.Helper()
		store, _ := newStore(t)
		return porttest.PlacesFixture{Store: store, Places: store}
	})
}

func TestReplicaObstacles(t *testing.T) {
	porttest.ReplicaObstacles(t, func(t *testing.T) porttest.ObstacleFixture {
		t.Helper()
		h := newHost(t, "bun")
		store := migrated(t, h.db, postgres.Config{})
		h.exec(t, "ALTER TABLE chessboard.handbook_cities ADD CHECK (name <> 'Bad')")
		return porttest.ObstacleFixture{Store: store, Hold: func(city handbook.Key) func() {
			tx := h.hold(t, fmt.Sprintf("SELECT FROM chessboard.handbook_cities WHERE id = %d FOR SHARE", city.ID))
			return func() { must(t, tx.Commit(t.Context())) }
		}}
	})
}
