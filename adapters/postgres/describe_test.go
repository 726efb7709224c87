package postgres_test

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/uptrace/bun"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/portmock"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func mappedTable(t *testing.T, db *bun.DB, spec postgres.ProjectSpec) *postgres.MappedProjects {
	t.Helper()
	projects, err := postgres.NewMappedProjects(db, spec, postgres.Config{})
	must(t, err)
	return projects
}

func wantDefinition(t *testing.T, store *postgres.Store, want definition.Definition) {
	t.Helper()
	got, err := store.Describe(t.Context())
	must(t, err)
	if !maps.Equal(got.Definition, want) {
		t.Errorf("the definition is\n%v, want\n%v", got.Definition, want)
	}
}

func TestAStoreSaysWhichProjectsItHasBeforeAnyTableExists(t *testing.T) {
	db := open(t, stacktest.PostgresDSN(t))
	stock := postgres.NewProjects(db, jsoncodec.EncodeProject, postgres.Config{}).In
	ownEncoder := func(project.Project) ([]byte, error) { return []byte("{}"), nil }
	ownSQL := func(tx bun.Tx) ports.ProjectStore {
		return &portmock.ProjectStoreMock{FindFunc: func(ctx context.Context, _ project.Filter, _ func([]project.Placement) error) error {
			_, err := tx.ExecContext(ctx, "SELECT FROM absent")
			return err
		}}
	}
	for name, test := range map[string]struct {
		factory postgres.ProjectFactory
		want    string
	}{
		"no factory":        {nil, definition.None},
		"a factory of none": {func(bun.Tx) ports.ProjectStore { return nil }, definition.None},
		"built in":          {stock, definition.BuiltIn},
		"wrapped":           {wrap(wrap(stock)), definition.BuiltIn},
		"own encoder":       {postgres.NewProjects(db, ownEncoder, postgres.Config{}).In, definition.GoCode},
		"another schema":    {postgres.NewProjects(db, jsoncodec.EncodeProject, postgres.Config{Schema: "other"}).In, definition.GoCode},
		"own SQL":           {ownSQL, definition.GoCode},
	} {
		t.Run(name, func(t *testing.T) {
			wantDefinition(t, postgres.NewStore(db, test.factory, postgres.Config{}), definition.Definition{"projects": test.want})
		})
	}
	onEachKind(t, func(t *testing.T, kind string) {
		wantDefinition(t, newHost(t, kind).sites(t), definition.Definition{"projects": definition.GoCode})
	})
}

func TestAMappedTableIsDescribedByTheKeysOfAConfigFile(t *testing.T) {
	db := open(t, stacktest.PostgresDSN(t))
	plain := postgres.ProjectSpec{
		Table: "Projects", Publish: []string{"Title", "Id"},
		Columns: postgres.ProjectColumns{ID: "Id", Version: "Rev", CityID: "CityId", CityName: "City", UpdatedBy: "By", Deleted: "Gone"},
	}
	keys := definition.Definition{
		"projects.table": "Projects", "projects.publish": `["Title","Id"]`,
		"projects.columns.id": "Id", "projects.columns.version": "Rev", "projects.columns.city_id": "CityId",
		"projects.columns.city_name": "City", "projects.columns.updated_by": "By", "projects.columns.deleted": "Gone",
	}
	speltOut := plain
	speltOut.Schema = "chessboard"
	speltOut.Actor = project.SystemActor
	for _, factory := range []postgres.ProjectFactory{mappedTable(t, db, plain).In, wrap(mappedTable(t, db, speltOut).In)} {
		wantDefinition(t, postgres.NewStore(db, factory, postgres.Config{}), keys)
	}

	other := plain
	other.Schema = "public"
	other.Actor = strings.ToUpper(robotID)
	other.Publish = nil
	other.Snapshots = "payloads"
	delete(keys, "projects.publish")
	wantDefinition(t, postgres.NewStore(db, mappedTable(t, db, other).In, postgres.Config{}),
		definition.Merge(keys, definition.Definition{"projects.schema": "public", "projects.actor": robotID, "projects.snapshots": "payloads"}))
}

func TestAWrapperThatFailsIsNotTakenForGoCode(t *testing.T) {
	db := open(t, stacktest.PostgresDSN(t))
	stock := postgres.NewProjects(db, jsoncodec.EncodeProject, postgres.Config{})
	outage := errors.New("the cache is down")
	store := postgres.NewStore(db, func(tx bun.Tx) ports.ProjectStore {
		return &portmock.ProjectStoreMock{FindFunc: func(ctx context.Context, filter project.Filter, page func([]project.Placement) error) error {
			if outage != nil {
				return outage
			}
			return stock.In(tx).Find(ctx, filter, page)
		}}
	}, postgres.Config{})
	if _, err := store.Describe(t.Context()); !errors.Is(err, outage) {
		t.Errorf("got %v, want the wrapper's error", err)
	}
	outage = nil
	wantDefinition(t, store, definition.Definition{"projects": definition.BuiltIn})
}

func TestTheDescriptionHasItsPlaceAndIsReadOnce(t *testing.T) {
	db := open(t, stacktest.PostgresDSN(t))
	var database string
	must(t, db.NewRaw("SELECT current_database()").Scan(t.Context(), &database))
	store := postgres.NewStore(db, nil, postgres.Config{Schema: "handbook"})
	first, err := store.Describe(t.Context())
	must(t, err)
	if first.Place != database+".handbook" {
		t.Errorf("the place is %q", first.Place)
	}
	clear(first.Definition)
	must(t, db.Close())
	wantDefinition(t, store, definition.Definition{"projects": definition.None})
}

func TestProcessesThatDefineAtOnceAgreeOnOne(t *testing.T) {
	dsn := stacktest.PostgresDSN(t) + "&default_transaction_isolation=serializable"
	reader := postgres.NewStore(open(t, dsn), nil, postgres.Config{})
	if _, err := reader.Definitions(t.Context()); !errors.Is(err, ports.ErrNotMigrated) {
		t.Errorf("before Migrate: %v", err)
	}
	must(t, reader.Migrate(t.Context()))
	groups := []string{"a\x00", "группа <b>", `'c'\`, "{schema}"}
	for revision := range int64(3) {
		seen := make([]definition.Records, len(groups))
		var processes errgroup.Group
		for i, group := range groups {
			store := postgres.NewStore(open(t, dsn), nil, postgres.Config{})
			processes.Go(func() (err error) {
				next := definition.Record{Section: "handbook", Revision: revision + 1, Definition: definition.Definition{"group": group}}
				if err := store.Define(t.Context(), next); err != nil {
					return err
				}
				seen[i], err = store.Definitions(t.Context())
				return err
			})
		}
		must(t, processes.Wait())
		for _, records := range seen {
			if len(records) != 1 || records[0].Revision != revision+1 || !reflect.DeepEqual(records, seen[0]) {
				t.Fatalf("the processes see %v", seen)
			}
		}
	}
}
