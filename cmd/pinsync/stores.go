package main

import (
	"errors"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// stores holds those that have a DSN; the others are nil.
type stores struct {
	chessboard *chessboard
	developers *clickhouse.Table[dimension.Developer]
}

// chessboard is what lives in PostgreSQL.
type chessboard struct {
	dsn      string
	replica  *postgres.Store
	projects *postgres.Projects
}

var (
	errNoPostgres   = badSetting("postgres-dsn", "is not set")
	errNoClickHouse = badSetting("clickhouse-dsn", "is not set")
	errNoStore      = errors.New("set PINSYNC_POSTGRES_DSN, PINSYNC_CLICKHOUSE_DSN or both (--postgres-dsn, --clickhouse-dsn)")
)

func provideStores(c *chessboard, developers *clickhouse.Table[dimension.Developer]) (stores, error) {
	if c == nil && developers == nil {
		return stores{}, errNoStore
	}
	return stores{chessboard: c, developers: developers}, nil
}

// provideStoresToSample stands in for both stores if neither is set, since sampling
// a topic never reaches its store.
func provideStoresToSample(c *chessboard, developers *clickhouse.Table[dimension.Developer]) stores {
	if c == nil && developers == nil {
		return stores{chessboard: &chessboard{}, developers: &clickhouse.Table[dimension.Developer]{}}
	}
	return stores{chessboard: c, developers: developers}
}

func provideChessboard(s *settings) (*chessboard, func(), error) {
	dsn, err := s.Postgres.Database.dsn("postgres")
	if err != nil || dsn == "" {
		return nil, func() {}, err
	}
	db, err := postgres.Open(dsn)
	if err != nil {
		return nil, nil, badSetting("postgres-dsn", "%w", err)
	}
	cfg := postgres.Config{Schema: s.Postgres.Schema, Timeout: s.Postgres.Database.Timeout}
	projects := postgres.NewProjects(db, jsoncodec.EncodeProject, cfg)
	return &chessboard{dsn: dsn, replica: postgres.NewStore(db, projects.In, cfg), projects: projects}, func() { _ = db.Close() }, nil
}

func provideDevelopers(s *settings) (*clickhouse.Table[dimension.Developer], func(), error) {
	dsn, err := s.ClickHouse.dsn("clickhouse")
	if err != nil || dsn == "" {
		return nil, func() {}, err
	}
	db, err := clickhouse.Open(dsn, clickhouse.Config{Timeout: s.ClickHouse.Timeout})
	if err != nil {
		return nil, nil, badSetting("clickhouse-dsn", "%w", err)
	}
	return clickhouse.NewDevelopers(db), func() { _ = db.Close() }, nil
}
