// Package database turns a DSN into connections to one database, and runs statements whose rows
// are Go structs.
package database

import (
	"context"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
)

// Options are the fields of clickhouse.Config, with their defaults filled in.
type Options struct {
	Timeout time.Duration
	Cluster string
	Quorum  int
}

// DB is a database, and the connections that reach it.
type DB struct {
	Options
	// Name has passed sqltext.IsIdentifier.
	Name string
	// Hosts is how many the DSN lists.
	Hosts int
	Pool  native.Pool
}

// Open does no I/O.
func Open(dsn string, options Options) (*DB, error) {
	server, err := parseDSN(dsn)
	if err != nil {
		return nil, fmt.Errorf("bad DSN: %w", err)
	}
	server.Quorum = options.Quorum
	pool := native.NewPool(server.Server, options.Timeout)
	return &DB{Options: options, Name: server.database, Hosts: len(server.Addrs), Pool: *pool}, nil
}

// Qualify returns a table's name as it stands in a statement.
func (db *DB) Qualify(table string) string {
	return sqltext.Quote(db.Name) + "." + sqltext.Quote(table)
}

// Lane returns db with a limit of its own on the connections in use.
func (db *DB) Lane() *DB { return db.through(db.Pool.Lane()) }

// Session is a database as one server has it: each statement runs there, or fails.
type Session struct {
	*DB
	*native.Session
}

// Session returns one on the server in use. The caller must End it.
func (db *DB) Session(ctx context.Context) (Session, error) {
	session := db.LazySession()
	if err := session.Greet(ctx); err != nil {
		session.End()
		return Session{}, err
	}
	return session, nil
}

// LazySession spares a statement, but its server is not known until the caller's first has succeeded.
func (db *DB) LazySession() Session {
	session := db.Pool.Session()
	return Session{DB: db.through(session.Pool), Session: session}
}

func (db *DB) through(pool native.Pool) *DB {
	other := *db
	other.Pool = pool
	return &other
}
