package clickhouse

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
)

const defaultTimeout = 30 * time.Second

// Config holds what a DSN does not. The zero value works.
type Config struct {
	// Timeout bounds each statement, with its wait for a connection. The default
	// is 30 seconds. A scan is many statements, and may take longer.
	Timeout time.Duration
}

// DB is one database of a ClickHouse server. It is safe for concurrent use.
type DB struct {
	name string
	pool native.Pool
}

// Open returns the database that dsn names, without reaching for it:
//
//	clickhouse://user:password@host:port/database?sslmode=disable
//
// The user defaults to "default", the database to pin_dev_stats and the port to
// 9440, or 9000 without TLS. Unless sslmode is disable, the connection uses TLS
// and the server's certificate and name are verified, against the PEM file
// sslrootcert or else the system's roots. The files sslcert and sslkey give a
// client certificate.
func Open(dsn string, config Config) (*DB, error) {
	if config.Timeout < 0 {
		return nil, errors.New("clickhouse: the timeout is negative")
	}
	server, err := parseDSN(dsn)
	if err != nil {
		return nil, fmt.Errorf("clickhouse: bad DSN: %w", err)
	}
	return &DB{name: server.database, pool: *native.NewPool(server.Server, cmp.Or(config.Timeout, defaultTimeout))}, nil
}

// Close interrupts the calls in progress and returns when no connection or
// goroutine is left. A dial cannot be interrupted, and may hold it for 5 seconds.
func (db *DB) Close() error {
	db.pool.Close()
	return nil
}

// qualify returns a table's name as it stands in a statement.
func (db *DB) qualify(table string) string { return quote(db.name) + "." + quote(table) }
