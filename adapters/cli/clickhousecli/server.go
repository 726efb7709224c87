package clickhousecli

import (
	"context"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/domain/definition"
)

// server is the database that a program's dimensions share.
type server struct {
	settings serverSettings
	store    *part.Store
	tables   map[string]string // the dimension of each
	onOpen   []func(*clickhouse.DB) error

	// Set by open.
	db      *clickhouse.DB
	address string
}

type serverSettings struct {
	setting.Database `embed:""`

	Cluster string `env:"CLUSTER" help:"Have migrate make replicated tables ON CLUSTER."`
	Quorum  int    `env:"QUORUM"  help:"Replicas that an insert waits for; 0 leaves it to the server."`
}

func (s *serverSettings) config() clickhouse.Config {
	return clickhouse.Config{Timeout: s.Timeout, Cluster: s.Cluster, Quorum: s.Quorum}
}

func (s *serverSettings) check() error {
	if s.Quorum < 0 {
		return setting.Bad("clickhouse-quorum", "must not be negative")
	}
	if err := (clickhouse.Config{Cluster: s.Cluster}).Check(); err != nil {
		return setting.Bad("clickhouse-cluster", "%w", err)
	}
	return setting.Positive("clickhouse-timeout", s.Timeout)
}

func serverOf(plan *part.Plan) *server {
	return part.Shared(plan, func() *server {
		s := &server{tables: map[string]string{}}
		s.settings.Timeout = clickhouse.Config{}.WithDefaults().Timeout
		s.store = &part.Store{
			Flags:    part.Flags{Prefix: "clickhouse", Title: "ClickHouse", Values: &s.settings, Check: s.settings.check},
			Database: &s.settings.Database, Open: s.open, Address: func() string { return s.address },
			Definitions: func(ctx context.Context) (definition.Records, error) { return s.db.Definitions(ctx) },
		}
		plan.Stores = append(plan.Stores, s.store)
		return s
	})
}

func (s *server) open(dsn string) (func(), error) {
	db, cleanup, err := injectDB(clickhouse.Settings{DSN: dsn, Config: s.settings.config()})
	if err != nil {
		return nil, setting.Bad("clickhouse-dsn", "%w", err)
	}
	for _, newTable := range s.onOpen {
		if err := newTable(db); err != nil {
			cleanup()
			return nil, err
		}
	}
	s.db = db
	s.address = addressOf(dsn)
	return cleanup, nil
}

// addressOf returns the hosts and the database of a valid DSN. net/url takes no list of hosts.
func addressOf(dsn string) string {
	_, address, _ := strings.Cut(dsn, "://")
	address, _, _ = strings.Cut(address, "?")
	return address[strings.LastIndexByte(address, '@')+1:]
}
