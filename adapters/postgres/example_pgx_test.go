package postgres_test

import (
	"context"
	"log"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/adapters/telemetry"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// A host whose project store is written on pgx is lent a pgx.Tx.
func ExampleNewPgxStore() {
	var pool *pgxpool.Pool // from pgxpool.New(ctx, dsn)
	db := postgres.FromPool(pool)
	defer db.Close()
	store := postgres.NewPgxStore(db, pgxSitesIn, postgres.Config{})
	log.Print(store.Migrate(context.Background()))
}

// A host on pgx saves a row of its own table, and publishes it, in its own transaction.
func ExampleStore_JoinPgx() {
	var pool *pgxpool.Pool // from pgxpool.New(ctx, dsn)
	db := postgres.FromPool(pool)
	defer db.Close()
	sites, err := postgres.NewMappedProjects(db, sitesSpec, postgres.Config{})
	if err != nil {
		log.Print(err)
		return
	}
	store := postgres.NewStore(db, sites.In, postgres.Config{})
	refs := handbook.References{CountryID: 1, RegionID: 16, CityID: 7}
	log.Print(createSite(context.Background(), pool, store, uuid.New(), refs))
}

var sitesSpec = postgres.ProjectSpec{
	Schema: "public", Table: "sites", Publish: []string{"id", "version", "city_name"},
	Columns: postgres.ProjectColumns{
		ID: "id", Version: "version", RegionID: "region_id", RegionName: "region_name", CityID: "city_id", CityName: "city_name",
	},
}

func createSite(ctx context.Context, pool *pgxpool.Pool, store *postgres.Store, id uuid.UUID, refs handbook.References) error {
	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		path := app.NewWritePath(store.JoinPgx(tx))
		names, err := path.Resolve(ctx, refs, handbook.References{})
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `
			INSERT INTO sites (id, version, region_id, region_name, city_id, city_name)
			VALUES ($1, 1, $2, $3, $4, $5)`,
			id, refs.RegionID, names.Region, refs.CityID, names.City)
		if err != nil {
			return err
		}
		return path.Publish(ctx, id, telemetry.TraceFrom(ctx))
	})
}

// The host's table. A large one would be found in pages, by id.
const (
	createSites = `CREATE TABLE sites (id uuid PRIMARY KEY, version bigint, region_id bigint, region_name text,
		city_id bigint, city_name text, updated_at timestamptz DEFAULT now(), updated_by text)`
	findSites = `SELECT id, version, region_id, region_name, city_id, city_name
		FROM sites WHERE $1 OR region_id = ANY($2) OR city_id = ANY($3)`
	refreshSites = `UPDATE sites AS s
		SET region_name = r."RegionName", city_name = r."CityName", version = s.version + 1, updated_by = '` + project.SystemActor + `',
			updated_at = greatest(clock_timestamp(), s.updated_at + interval '1 microsecond')
		FROM json_to_recordset($1) AS r("ID" uuid, "Version" bigint, "RegionName" text, "CityName" text)
		WHERE s.id = r."ID" AND s.version = r."Version"
		RETURNING s.id, s.version, s.updated_at, json_build_object('Id', s.id, 'Version', s.version, 'CityName', s.city_name)`
)

type pgxSites struct{ tx pgx.Tx }

func pgxSitesIn(tx pgx.Tx) ports.ProjectStore { return pgxSites{tx} }

func (s pgxSites) Find(ctx context.Context, filter project.Filter, page func([]project.Placement) error) error {
	rows, _ := s.tx.Query(ctx, findSites, filter.All, filter.RegionIDs, filter.CityIDs)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByName[project.Placement])
	if err != nil || len(found) == 0 {
		return err
	}
	return page(found)
}

func (s pgxSites) Refresh(ctx context.Context, refreshes []project.Refresh) ([]event.Outgoing, error) {
	rows, _ := s.tx.Query(ctx, refreshSites, refreshes)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (event.Outgoing, error) {
		e := event.Outgoing{AggregateType: project.AggregateType}
		err := row.Scan(&e.AggregateID, &e.Version, &e.OccurredAt, &e.Payload)
		return e, err
	})
}
