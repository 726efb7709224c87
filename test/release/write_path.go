package release

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/adapters/telemetry"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

var projectSpec = postgres.ProjectSpec{
	Schema: "public", Table: "projects", Snapshots: "project_snapshots",
	Columns: postgres.ProjectColumns{
		ID: "id", Version: "revision", UpdatedAt: "edited_at", UpdatedBy: "edited_by",
		RegionID: "region_id", RegionName: "region_label", CityID: "city_id", CityName: "city_label",
	},
}

// MapProjectTable keeps the names in a host's table current, and publishes its events.
func MapProjectTable(ctx context.Context, broker ports.Broker, db *bun.DB) error {
	projects, err := postgres.NewMappedProjects(db, projectSpec, postgres.Config{})
	check(err)
	store := postgres.NewStore(db, projects.In, postgres.Config{})
	return app.NewRelay(broker, store, app.RelayConfig{}).Run(ctx)
}

// SaveAndPublish makes each call of the write path.
func SaveAndPublish(ctx context.Context, store *postgres.Store, tx pgx.Tx, id uuid.UUID) bool {
	path := []ports.WritePath{app.NewWritePath(store.JoinPgx(tx))}[0]
	show(path.Resolve(ctx, handbook.References{CountryID: 1, RegionID: 16, CityID: 7}, handbook.References{}))
	show(path.CheckReference(ctx, handbook.Key{Kind: handbook.Currency, ID: 840}, handbook.Key{Kind: handbook.Currency, ID: 643}))
	check(path.Enqueue(ctx, event.Outgoing{Topic: "prices", AggregateID: id, Payload: []byte("{}")}))
	return errors.Is(path.Publish(ctx, id, telemetry.TraceFrom(ctx)), project.ErrNotFound)
}

// SaveInMemory keeps a host's own rows with no server.
func SaveInMemory(ctx context.Context) []event.Outgoing {
	table := memory.NewMappedProjects(memory.ProjectSpec[project.Placement]{
		Placement: func(p project.Placement) project.Placement { return p },
		Refresh:   func(p *project.Placement, to project.Placement) { *p = to },
		Payload:   func(project.Placement) ([]byte, error) { return []byte("{}"), nil },
	})
	store := memory.NewStore(table.In)
	check(store.Put(ctx, handbook.Record{Kind: handbook.City, ID: 7, Name: "Kazan"}))
	check(store.RunInTx(ctx, func(ctx context.Context, tx *memory.Tx) error {
		row, _ := table.Get(tx, uuid.New())
		table.Put(tx, row)
		return app.NewWritePath(tx).Publish(ctx, row.ID, event.Trace{})
	}))
	return store.Waiting()
}

// FillForm reads the places of either store, and traces the SQL.
func FillForm(ctx context.Context, db *bun.DB, observer *telemetry.Observer) {
	for _, places := range []ports.Places{postgres.NewStore(db, nil, postgres.Config{Tracer: observer}), memory.NewStore(nil)} {
		page, err := places.Cities(ctx, 16, handbook.Search{Prefix: "kaz", Limit: 20})
		fmt.Println(page.Records, errors.Is(err, handbook.ErrInvalidSearch))
		show(places.Regions(ctx, 1, handbook.Search{WithArchived: true, After: page.Next}))
	}
}

// SaveInOwnTransaction writes a row of the host's, and its event.
func SaveInOwnTransaction(ctx context.Context, store *postgres.Store, tx pgx.Tx, id uuid.UUID) error {
	refs := handbook.References{CountryID: 1, RegionID: 16, CityID: 7}
	replica := store.JoinPgx(tx)
	names, err := app.Resolve(ctx, replica, refs, handbook.References{})
	if refused, ok := errors.AsType[*handbook.ReferenceError](err); ok {
		fmt.Println(refused.Code, refused.Key, errors.Is(err, handbook.ErrCityNotFound))
	}
	upserted := event.Outgoing{AggregateID: id, AggregateType: project.AggregateType, Version: 1}
	row := tx.QueryRow(ctx, "INSERT INTO sites", id, refs.RegionID, names.Region, refs.CityID, names.City)
	check(row.Scan(&upserted.OccurredAt, &upserted.Payload))
	return replica.Enqueue(ctx, upserted)
}

// SaveInBuiltInTable saves in each kind of transaction.
func SaveInBuiltInTable(ctx context.Context, pool *sql.DB, sqlTx *sql.Tx, bunTx bun.Tx) {
	db := postgres.FromSQL(pool)
	projects := postgres.NewProjects(db, jsoncodec.EncodeProject, postgres.Config{})
	check(projects.Migrate(ctx))
	store := postgres.NewStore(db, projects.In, postgres.Config{})

	draft := project.Project{
		ID: uuid.New(), DeveloperID: uuid.New(), Name: "Riverside",
		References: handbook.References{CountryID: 1, RegionID: 16, CityID: 7},
	}
	show(app.SaveProject(ctx, store.JoinSQL(sqlTx), draft, event.Trace{}))
	show(app.SaveProject(ctx, store.Join(bunTx), draft, event.Trace{}))
	show([]ports.SaveTx{store.Join(bunTx)}, nil)
	store.Join(bunTx).Projects()

	var saved project.Project
	check(store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) (err error) {
		saved, err = app.SaveProject(ctx, tx, draft, event.Trace{})
		return err
	}))
	fmt.Println(saved.Name, saved.CityName, saved.RegionName, saved.Version)
}

// CheckOneReference checks in pinsync's transaction and in the host's.
func CheckOneReference(ctx context.Context, store *postgres.Store, tx ports.Tx, own *sql.Tx) {
	had := handbook.Key{Kind: handbook.Currency, ID: 643}
	show(app.CheckReference(ctx, tx, handbook.Key{Kind: handbook.Currency, ID: 840}, had))
	for _, kind := range []handbook.Kind{handbook.Country, handbook.Region, handbook.City} {
		record, err := app.CheckReference(ctx, store.JoinSQL(own), handbook.Key{Kind: kind, ID: 7})
		check(err)
		fmt.Println(record.Name)
	}
}

// BorrowTransaction gives each constructor the factory of a store that the host wrote.
func BorrowTransaction(ctx context.Context, pool *pgxpool.Pool, sqlPool *sql.DB) {
	db := postgres.FromPool(pool)
	defer db.Close()
	check(postgres.NewPgxStore(db, pgxSitesIn, postgres.Config{}).Migrate(ctx))
	check(postgres.NewSQLStore(postgres.FromSQL(sqlPool), sqlSitesIn, postgres.Config{}).Migrate(ctx))
	check(postgres.NewStore(db, bunSitesIn, postgres.Config{}).Migrate(ctx))
}

func pgxSitesIn(pgx.Tx) ports.ProjectStore  { return sites{} }
func sqlSitesIn(*sql.Tx) ports.ProjectStore { return sites{} }
func bunSitesIn(bun.Tx) ports.ProjectStore  { return sites{} }

// sites has the two methods of ports.ProjectStore, and no other.
type sites struct{}

func (sites) Find(_ context.Context, filter project.Filter, page func([]project.Placement) error) error {
	fmt.Println(filter.All, filter.RegionIDs, filter.CityIDs)
	return page([]project.Placement{{ID: uuid.New(), Version: 1, RegionID: 16, RegionName: "Tatarstan", CityID: 7, CityName: "Kazan"}})
}

func (sites) Refresh(_ context.Context, refreshes []project.Refresh) ([]event.Outgoing, error) {
	var events []event.Outgoing
	for _, r := range refreshes {
		fmt.Println(r.RegionName, r.CityName, project.SystemActor)
		events = append(events, event.Outgoing{AggregateID: r.ID, AggregateType: project.AggregateType, Version: r.Version + 1})
	}
	return events, nil
}
