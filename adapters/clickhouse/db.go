package clickhouse

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
)

// Config holds what a DSN does not. The zero value works.
type Config struct {
	// Timeout bounds each statement, with its wait for a connection. The default
	// is 30 seconds. A scan is many statements, and may take longer. So may a check,
	// which can first wait for that of another table.
	Timeout time.Duration

	// Cluster has Migrate make replicated tables ON CLUSTER. A Replicated database needs none.
	Cluster string

	// Quorum is how many replicas must have an insert before it counts as stored. The
	// default is the server's insert_quorum.
	Quorum int
}

// WithDefaults returns c with the default of each setting that it leaves out.
func (c Config) WithDefaults() Config {
	c.Timeout = cmp.Or(c.Timeout, 30*time.Second)
	return c
}

// clusterName also takes a macro, such as {cluster}.
var clusterName = regexp.MustCompile(`^[\w.{}-]*$`)

// Check says what is wrong with c, as Open would.
func (c Config) Check() error {
	switch {
	case c.Timeout < 0:
		return errors.New("the timeout is negative")
	case c.Quorum < 0:
		return errors.New("the quorum is negative")
	case !clusterName.MatchString(c.Cluster):
		return errors.New("the cluster's name must consist of ASCII letters, digits, _, - and dots, or be a macro")
	}
	return nil
}

// DB is one database of a ClickHouse server. It is safe for concurrent use.
type DB struct {
	database database.DB
	rounds   *rounds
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
//
// Several hosts, with commas between them, must be replicas of each other. The first is
// used until it fails, and then the next.
func Open(dsn string, config Config) (*DB, error) {
	if err := config.Check(); err != nil {
		return nil, fmt.Errorf("clickhouse: %w", err)
	}
	db, err := database.Open(dsn, database.Options(config.WithDefaults()))
	if err != nil {
		return nil, fmt.Errorf("clickhouse: %w", err)
	}
	return &DB{database: *db, rounds: newRounds(db)}, nil
}

// Close interrupts the calls in progress and returns when no connection or
// goroutine is left. A dial cannot be interrupted, and may hold it for 5 seconds.
func (db *DB) Close() error {
	db.database.Pool.Close()
	return nil
}
