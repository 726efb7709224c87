package clickhousecli

import (
	"io"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
)

// server is the database that a program's dimensions share.
type server struct {
	settings setting.Database
	store    *part.Store
	tables   map[string]string // the dimension of each
	onOpen   []func(*clickhouse.DB) error
}

func serverOf(plan *part.Plan) *server {
	return part.Shared(plan, func() *server {
		s := &server{tables: map[string]string{}}
		check := func() error { return setting.Positive("clickhouse-timeout", s.settings.Timeout) }
		s.store = &part.Store{
			Flags:    part.Flags{Prefix: "clickhouse", Title: "ClickHouse", Values: &s.settings, Check: check},
			Database: &s.settings, Open: s.open,
		}
		plan.Stores = append(plan.Stores, s.store)
		return s
	})
}

func (s *server) open(dsn string) (io.Closer, error) {
	db, err := clickhouse.Open(dsn, clickhouse.Config{Timeout: s.settings.Timeout})
	if err != nil {
		return nil, setting.Bad("clickhouse-dsn", "%w", err)
	}
	for _, newTable := range s.onOpen {
		if err := newTable(db); err != nil {
			_ = db.Close()
			return nil, err
		}
	}
	return db, nil
}
