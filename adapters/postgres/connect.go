package postgres

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// oldestVersion is the first with plan_cache_mode.
const oldestVersion = 12

func (t target) connector() driver.Connector {
	options := append(unpreparedBehindPooler(), stdlib.OptionResetSession(dropIfReadOnly))
	if len(t.hosts) == 1 {
		return newServer(*t.hosts[0], options)
	}
	return newFailover(t, options)
}

// server connects to one host, if its version will do.
type server struct{ driver.Connector }

func newServer(cfg pgx.ConnConfig, options []stdlib.OptionOpenDB) server {
	keepOpen := cfg.OnPgError
	cfg.OnPgError = func(conn *pgconn.PgConn, err *pgconn.PgError) bool {
		if err.Code == readOnly {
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
	if n, _ := fmt.Sscanf(version, "%d", &major); n == 0 || major >= oldestVersion {
		return nil
	}
	number, _, _ := strings.Cut(version, " ")
	return fmt.Errorf("needs PostgreSQL %d or later; this is %s", oldestVersion, number)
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
