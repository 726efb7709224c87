package postgres

import (
	"context"
	"database/sql"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/outbox"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/projects"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/replica"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// ProjectFactory makes a project store on the transaction that it is lent.
type ProjectFactory func(tx bun.Tx) ports.ProjectStore

// Store is the replica and the outbox. It is safe for concurrent use.
type Store struct {
	pool     session.Pool
	begin    session.Begin
	replica  *replica.Store
	projects *projects.Factory
	outbox   *outbox.Outbox

	description atomic.Pointer[ports.Description] // nil until it is known
}

var (
	_ ports.ReplicaStore = (*Store)(nil)
	_ ports.Places       = (*Store)(nil)
	_ ports.Outbox       = (*Store)(nil)
)

// NewStore returns a Store whose renames reach the given projects: [MappedProjects.In],
// [Projects.In] for the built-in table, a wrapper around either, a host's own store,
// or nil for none. If db is nil or not on pgx, or a setting is negative, every call and a
// stream's Run return ports.ErrUnusable, and say which.
func NewStore(db *bun.DB, factory ProjectFactory, cfg Config) *Store {
	return newStore(db, session.BeginBun(db), projects.OnBun(factory), cfg)
}

// NewSQLStore is [NewStore] for a project store that is written on database/sql.
func NewSQLStore(db *bun.DB, factory func(*sql.Tx) ports.ProjectStore, cfg Config) *Store {
	return newStore(db, session.BeginBun(db), projects.OnSQL(factory), cfg)
}

// NewPgxStore is [NewStore] for a project store that is written on pgx.
func NewPgxStore(db *bun.DB, factory func(pgx.Tx) ports.ProjectStore, cfg Config) *Store {
	return newStore(db, session.BeginPgx(db), projects.OnPgx(factory), cfg)
}

func newStore(db *bun.DB, begin session.Begin, factory *projects.Factory, cfg Config) *Store {
	pool := cfg.pool(db)
	return &Store{pool: pool, begin: begin, replica: replica.New(pool), projects: factory, outbox: outbox.New(pool, storeMigrations)}
}

// Records returns the records of kind that exist among ids, in id order.
func (s *Store) Records(ctx context.Context, kind handbook.Kind, ids ...int64) ([]handbook.Record, error) {
	return s.replica.Records(ctx, kind, ids...)
}

// Regions implements ports.Places.
func (s *Store) Regions(ctx context.Context, countryID int64, search handbook.Search) (handbook.Page, error) {
	return s.replica.Search(ctx, handbook.Region, "country_id", countryID, search)
}

// Cities implements ports.Places.
func (s *Store) Cities(ctx context.Context, regionID int64, search handbook.Search) (handbook.Page, error) {
	return s.replica.Search(ctx, handbook.City, "region_id", regionID, search)
}

// Scan implements ports.ReplicaStore.
func (s *Store) Scan(ctx context.Context, kind handbook.Kind, page func([]handbook.Record) error) error {
	return s.replica.Scan(ctx, kind, page)
}

// Count implements ports.ReplicaStore.
func (s *Store) Count(ctx context.Context, kind handbook.Kind) (int64, error) {
	return s.replica.Count(ctx, kind)
}

// IndexMarks implements ports.ReplicaStore.
func (s *Store) IndexMarks(ctx context.Context) (more bool, err error) {
	return s.replica.IndexMarks(ctx)
}

// ExpireMarks implements ports.ReplicaStore.
func (s *Store) ExpireMarks(ctx context.Context, age time.Duration, limit int) (int, error) {
	return s.replica.ExpireMarks(ctx, age, limit)
}

// Positions implements ports.Store.
func (s *Store) Positions(ctx context.Context, group string) (event.Positions, error) {
	return s.replica.Positions(ctx, group)
}

// FurthestPositions implements ports.Store. Only the primary takes writes, so it is Positions.
func (s *Store) FurthestPositions(ctx context.Context, group string) (event.Positions, error) {
	return s.replica.Positions(ctx, group)
}

// SavePositions implements ports.Store.
func (s *Store) SavePositions(ctx context.Context, group string, positions event.Positions) error {
	return s.replica.SavePositions(ctx, group, positions)
}

// Entries implements ports.Ledger.
func (s *Store) Entries(ctx context.Context, group string, kind ledger.Kind) ([]ledger.Entry, error) {
	return s.replica.Entries(ctx, group, kind)
}

// EntriesIn implements ports.Ledger.
func (s *Store) EntriesIn(ctx context.Context, group string, ranges []ledger.Range, kinds ...ledger.Kind) ([]ledger.Entry, error) {
	return s.replica.EntriesIn(ctx, group, ranges, kinds...)
}

// Extents implements ports.Ledger.
func (s *Store) Extents(ctx context.Context, group string, ranges []ledger.Range, kinds ...ledger.Kind) ([]ledger.Range, error) {
	return s.replica.Extents(ctx, group, ranges, kinds...)
}

// Forget implements ports.Ledger.
func (s *Store) Forget(ctx context.Context, group string, keys []ledger.Key) error {
	return s.replica.Forget(ctx, group, keys)
}

// Record implements ports.Ledger.
func (s *Store) Record(ctx context.Context, group string, entries []ledger.Entry) error {
	return s.replica.Record(ctx, group, entries)
}

// Dispatch implements ports.Outbox. If the outbox cannot be deleted from, it fails before it sends.
func (s *Store) Dispatch(ctx context.Context, limit int, send func(context.Context, []ports.Waiting) ports.Dispatched) (int, error) {
	return s.outbox.Dispatch(ctx, limit, send)
}

// Enqueued implements ports.Outbox. It says nothing of a transaction that the host
// commits itself.
func (s *Store) Enqueued() <-chan struct{} { return s.outbox.Enqueued() }

// Backlog implements ports.Outbox.
func (s *Store) Backlog(ctx context.Context) (ports.Backlog, error) { return s.outbox.Backlog(ctx) }
