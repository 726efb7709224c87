package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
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
	pool *pool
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
	return &DB{name: server.database, pool: newPool(server, cmp.Or(config.Timeout, defaultTimeout))}, nil
}

// Close interrupts the calls in progress and returns when no connection or
// goroutine is left. A dial cannot be interrupted, and may hold it for 5 seconds.
func (db *DB) Close() error {
	db.pool.close()
	return nil
}

// qualify returns a table's name as it stands in a statement.
func (db *DB) qualify(table string) string { return quote(db.name) + "." + quote(table) }

func (db *DB) exec(ctx context.Context, statement string) error {
	return db.pool.do(ctx, func(c *conn) error { return c.exec(statement) })
}

// insert adds rows to a table, and returns nil only if the server has stored them.
func insert[T any](ctx context.Context, db *DB, table string, columns layout, rows []T) error {
	if len(rows) == 0 {
		return nil // An empty block would end the insert early and derail the connection.
	}
	// Encoded here, because the caller may take rows back while the call goes on.
	block, err := encode(columns, rows)
	if err != nil {
		return err
	}
	return db.pool.do(ctx, func(c *conn) error { return c.insert(db.qualify(table), block) })
}

// query returns the whole result of a statement that selects the given columns.
func query[T any](ctx context.Context, db *DB, columns layout, statement string) ([]T, error) {
	result := decoder[T]{columns: columns}
	err := db.pool.do(ctx, func(c *conn) error {
		result.rows = nil // An attempt that failed may have left some.
		return c.query(statement, &result)
	})
	if err != nil {
		return nil, err
	}
	return result.rows, nil
}
