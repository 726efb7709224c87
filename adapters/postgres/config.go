package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/ports"
)

const defaultTimeout = 30 * time.Second

// Config configures a Store or Projects.
type Config struct {
	// Schema holds all the tables; default "chessboard".
	Schema string
	// Timeout bounds each statement, and each step of a host's project store;
	// default 30 s. The server ends a transaction of ours that is idle for half as
	// long, so that a frozen instance cannot keep its locks.
	Timeout time.Duration
	// Tracer, such as a telemetry.Observer, is told of each statement of ours, in a
	// host's transaction too; default none.
	Tracer ports.SQLTracer
}

// WithDefaults returns cfg with the default of each setting that it leaves out.
func (cfg Config) WithDefaults() Config {
	cfg.Schema = cmp.Or(cfg.Schema, "chessboard")
	cfg.Timeout = cmp.Or(cfg.Timeout, defaultTimeout)
	return cfg
}

// pool returns one that refuses every call if db or cfg cannot work.
func (cfg Config) pool(db *bun.DB) session.Pool {
	cfg = cfg.WithDefaults()
	shared := session.Config{Schema: cfg.Schema, Timeout: cfg.Timeout, Tracer: cfg.Tracer}
	if err := cfg.check(db); err != nil {
		shared.Unusable = fmt.Errorf("%w: %w", ports.ErrUnusable, err)
		db = FromSQL(nil) // It only builds queries.
	}
	return session.NewPool(db, shared)
}

// otherDrivers cannot bind our arrays, and hide what the server's errors mean. Any driver that
// is not known may be a wrapper around pgx, as one for tracing is.
var otherDrivers = []string{"github.com/uptrace/bun/driver/pgdriver", "github.com/lib/pq"}

func (cfg Config) check(db *bun.DB) error {
	if db == nil || db.DB == nil {
		return errors.New("its database is nil")
	}
	if driver := packageOf(db.Driver()); slices.Contains(otherDrivers, driver) {
		return fmt.Errorf("its database's driver is %s, and pinsync needs pgx: open it with postgres.Open, which returns a *bun.DB too", driver)
	}
	if cfg.Timeout < 0 {
		return fmt.Errorf("postgres.Config.Timeout is %s: make it positive, or 0 for the default", cfg.Timeout)
	}
	return nil
}

func packageOf(value any) string {
	v := reflect.Indirect(reflect.ValueOf(value))
	if !v.IsValid() {
		return ""
	}
	return v.Type().PkgPath()
}
