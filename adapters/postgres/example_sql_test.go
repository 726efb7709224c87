package postgres_test

import (
	"context"
	"database/sql"
	"log"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/adapters/telemetry"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// A host on database/sql saves a project of the built-in table in its own transaction.
func ExampleStore_JoinSQL() {
	var (
		pool  *sql.DB // from sql.Open("pgx", dsn)
		draft project.Project
	)
	db := postgres.FromSQL(pool)
	projects := postgres.NewProjects(db, jsoncodec.EncodeProject, postgres.Config{})
	store := postgres.NewStore(db, projects.In, postgres.Config{})

	save := func(ctx context.Context) error {
		tx, err := pool.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		if _, err := app.SaveProject(ctx, store.JoinSQL(tx), draft, telemetry.TraceFrom(ctx)); err != nil {
			return err
		}
		return tx.Commit()
	}
	log.Print(save(context.Background()))
}

// A host whose project store is written on database/sql is lent a *sql.Tx.
func ExampleNewSQLStore() {
	var pool *sql.DB // from sql.Open("pgx", dsn)
	store := postgres.NewSQLStore(postgres.FromSQL(pool), sqlSitesIn, postgres.Config{})
	log.Print(store.Migrate(context.Background()))
}

type sqlSites struct{ tx *sql.Tx }

func sqlSitesIn(tx *sql.Tx) ports.ProjectStore { return sqlSites{tx} }

func (s sqlSites) Find(ctx context.Context, filter project.Filter, page func([]project.Placement) error) error {
	rows, err := s.tx.QueryContext(ctx, findSites, filter.All, filter.RegionIDs, filter.CityIDs)
	if err != nil {
		return err
	}
	defer rows.Close()
	var found []project.Placement
	for rows.Next() {
		var p project.Placement
		if err := rows.Scan(&p.ID, &p.Version, &p.RegionID, &p.RegionName, &p.CityID, &p.CityName); err != nil {
			return err
		}
		found = append(found, p)
	}
	if err := rows.Err(); err != nil || len(found) == 0 {
		return err
	}
	return page(found)
}

func (s sqlSites) Refresh(ctx context.Context, refreshes []project.Refresh) ([]event.Outgoing, error) {
	rows, err := s.tx.QueryContext(ctx, refreshSites, refreshes)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var events []event.Outgoing
	for rows.Next() {
		e := event.Outgoing{AggregateType: project.AggregateType}
		if err := rows.Scan(&e.AggregateID, &e.Version, &e.OccurredAt, &e.Payload); err != nil {
			return nil, err
		}
		events = append(events, e)
	}
	return events, rows.Err()
}
