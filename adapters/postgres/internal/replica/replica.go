// Package replica reads, locks and writes the handbook's tables, and the inbox, positions
// and ledger that lie beside them.
package replica

import "github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"

// Store is the replica outside a transaction.
type Store struct {
	pool  session.Pool
	names namesQueries
}

// New returns the replica in the schema of pool.
func New(pool session.Pool) *Store { return &Store{pool: pool, names: newNamesQueries(pool.Config)} }

// Tx is the replica in a consumer's transaction.
type Tx struct {
	store *Store
	on    session.Session
	waits *lockWaits // nil until they are limited
}

// In returns the replica as a transaction sees it.
func (s *Store) In(on session.Session) Tx { return Tx{store: s, on: on} }
