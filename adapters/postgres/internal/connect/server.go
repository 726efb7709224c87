package connect

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/sqlstate"
)

// server connects to one host, if its version will do.
type server struct{ driver.Connector }

func newServer(cfg pgx.ConnConfig, options []stdlib.OptionOpenDB) server {
	keepOpen := cfg.OnPgError
	cfg.OnPgError = func(conn *pgconn.PgConn, err *pgconn.PgError) bool {
		if err.Code == sqlstate.ReadOnly {
			conn.CustomData()[refusedWrite] = true
		}
		return keepOpen(conn, err)
	}
	return server{stdlib.GetConnector(cfg, options...)}
}

func (s server) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := s.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := checkVersion(native(conn).ParameterStatus("server_version")); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func native(conn driver.Conn) *pgconn.PgConn {
	return conn.(*stdlib.Conn).Conn().PgConn() //nolint:forcetypeassert // stdlib makes no other.
}

// checkVersion takes a version such as "11.22 (Debian 11.22-1)" or "18beta1".
func checkVersion(version string) error {
	var major int
	scanned, _ := fmt.Sscanf(version, "%d", &major)
	if scanned == 0 || major >= session.OldestVersion {
		return nil
	}
	number, _, _ := strings.Cut(version, " ")
	return fmt.Errorf("needs PostgreSQL %d or later; this is %s", session.OldestVersion, number)
}

// refusedWrite marks a connection whose server has said that it is read-only.
const refusedWrite = "pinsync.refused_write"

// dropIfReadOnly has the pool connect anew, since the primary may now be elsewhere.
func dropIfReadOnly(_ context.Context, conn *pgx.Conn) error {
	if conn.PgConn().CustomData()[refusedWrite] != nil {
		return driver.ErrBadConn
	}
	return nil
}

// unpreparedBehindPooler gives up prepared statements, which save a quarter of a
// small batch's time, where they would not survive from one transaction to the
// next. A pooler shows itself by greeting clients with a process id of its own.
func unpreparedBehindPooler() []stdlib.OptionOpenDB {
	var pooled atomic.Bool
	before := func(_ context.Context, cfg *pgx.ConnConfig) error {
		if pooled.Load() && cfg.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
			cfg.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
		}
		return nil
	}
	after := func(ctx context.Context, conn *pgx.Conn) error {
		if conn.Config().DefaultQueryExecMode != pgx.QueryExecModeCacheStatement {
			return nil
		}
		var backend uint32
		err := conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeExec).Scan(&backend)
		if err == nil && backend != conn.PgConn().PID() {
			pooled.Store(true)
			err = driver.ErrBadConn // has database/sql connect again
		}
		if err != nil {
			return errors.Join(err, conn.Close(ctx))
		}
		return nil
	}
	return []stdlib.OptionOpenDB{stdlib.OptionBeforeConnect(before), stdlib.OptionAfterConnect(after)}
}
