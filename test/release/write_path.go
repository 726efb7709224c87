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
	"github.com/pin-chessboard/pinsync/adapters/postgres"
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
