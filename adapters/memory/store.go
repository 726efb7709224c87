package memory

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

var (
	_ ports.ReplicaStore = (*Store)(nil)
	_ ports.Outbox       = (*Store)(nil)
)

// Store is a handbook replica with its inbox, positions, ledger and outbox.
//
// Transactions run one at a time, so calling Atomically or ExpireMarks inside
// Atomically waits until the context ends. Every other method, View included,
// sees only what is committed and never waits for a transaction.
type Store struct {
	state
	outbox

	projects func(*Tx) ports.ProjectStore
	// turn is a mutex that a context can interrupt.
	turn chan struct{}
	// commitMu keeps a view from opening between two tables of one commit.
	commitMu sync.Mutex

	records   table[handbook.Key, handbook.Record]
	syncedAt  table[handbook.Key, time.Time]
	marks     table[handbook.Mark, time.Time]
	positions table[groupPartition, int64]

	stagedMu sync.Mutex
	refuse   func(handbook.Record) error
	// held has, for each record that is held, a channel that is closed at its release.
	held map[handbook.Key]chan struct{}
}

type groupPartition struct {
	group     string
	partition event.Partition
}

// NewStore returns an empty store. It calls projects, which may be nil for no
// project table, as each transaction or view begins. Pass [Projects.In] for the
// built-in table, or [MappedProjects.In] for rows of the host's own. A store that the host
// wrote undoes its changes with [Tx.OnRollback], and needs a mutex if views run alongside transactions.
func NewStore(projects func(*Tx) ports.ProjectStore) *Store {
	return &Store{
		outbox:   outbox{enqueued: make(chan struct{}, 1)},
		projects: projects,
		turn:     make(chan struct{}, 1),
		refuse:   func(handbook.Record) error { return nil },
		held:     map[handbook.Key]chan struct{}{},
	}
}

// Refuse gives the replica's tables a rule in place of the last. Writing a record fails with what
// the rule returns: an *event.Defect as from a constraint, or a *ports.Objection as from a trigger.
func (s *Store) Refuse(rule func(handbook.Record) error) {
	s.stagedMu.Lock()
	defer s.stagedMu.Unlock()
	s.refuse = rule
}

func (s *Store) judge(record handbook.Record) error {
	s.stagedMu.Lock()
	defer s.stagedMu.Unlock()
	return s.refuse(record)
}

// Hold keeps a record locked until release is called, as a user's long transaction would.
func (s *Store) Hold(key handbook.Key) (release func()) {
	s.stagedMu.Lock()
	defer s.stagedMu.Unlock()
	released := make(chan struct{})
	s.held[key] = released
	return sync.OnceFunc(func() { close(released) })
}

// holderOf returns nil if the record was never held.
func (s *Store) holderOf(key handbook.Key) <-chan struct{} {
	s.stagedMu.Lock()
	defer s.stagedMu.Unlock()
	return s.held[key]
}

// Describe implements ports.Store.
func (s *Store) Describe(ctx context.Context) (ports.Description, error) {
	tx := s.open(&Tx{readOnly: true})
	projects := definition.GoCode
	switch {
	case tx.builtIn != nil:
		projects = definition.BuiltIn
	case tx.projects == nil:
		projects = definition.None
	}
	return ports.Description{Place: place, Definition: definition.Definition{definition.ProjectsKey: projects}}, ctx.Err()
}

// Put adds or replaces records, so that a test needs no stream to fill the replica. It refreshes no project.
func (s *Store) Put(ctx context.Context, records ...handbook.Record) error {
	return s.RunInTx(ctx, func(_ context.Context, tx *Tx) error {
		for _, record := range records {
			if err := tx.put(record); err != nil {
				return err
			}
		}
		return nil
	})
}

// Atomically implements ports.ReplicaStore.
func (s *Store) Atomically(ctx context.Context, fn func(context.Context, ports.Tx) error) error {
	return s.RunInTx(ctx, func(ctx context.Context, tx *Tx) error { return fn(ctx, tx) })
}

// RunInTx stands for a transaction of the host's own. It commits if fn returns nil.
func (s *Store) RunInTx(ctx context.Context, fn func(context.Context, *Tx) error) error {
	return s.inTurn(ctx, func() error {
		tx := s.open(&Tx{})
		defer tx.end()
		if err := fn(ctx, tx); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		s.commitMu.Lock()
		defer s.commitMu.Unlock()
		tx.commit()
		return nil
	})
}

// View implements ports.ReplicaStore. It gives fn a *Tx that refuses to write or lock.
func (s *Store) View(ctx context.Context, fn func(context.Context, ports.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return fn(ctx, s.open(&Tx{readOnly: true}))
}

// Records implements ports.ReplicaStore.
func (s *Store) Records(ctx context.Context, kind handbook.Kind, ids ...int64) ([]handbook.Record, error) {
	keys := make([]handbook.Key, len(ids))
	for i, id := range ids {
		keys[i] = handbook.Key{Kind: kind, ID: id}
	}
	committed := rows[handbook.Key, handbook.Record]{committed: s.records.snapshot()}
	return readRecords(committed, keys), ctx.Err()
}

// Scan implements ports.ReplicaStore.
func (s *Store) Scan(ctx context.Context, kind handbook.Kind, page func([]handbook.Record) error) error {
	var records []handbook.Record
	for key, record := range s.records.snapshot() {
		if key.Kind == kind {
			records = append(records, cloneRecord(record))
		}
	}
	slices.SortFunc(records, func(a, b handbook.Record) int { return cmp.Compare(a.ID, b.ID) })
	return paginate(ctx, records, page)
}

// Count implements ports.ReplicaStore.
func (s *Store) Count(ctx context.Context, kind handbook.Kind) (int64, error) {
	var count int64
	for key := range s.records.snapshot() {
		if key.Kind == kind {
			count++
		}
	}
	return count, ctx.Err()
}

// Positions implements ports.Store.
func (s *Store) Positions(ctx context.Context, group string) (event.Positions, error) {
	positions := event.Positions{}
	for key, next := range s.positions.snapshot() {
		if key.group == group {
			positions[key.partition] = next
		}
	}
	return positions, ctx.Err()
}

// FurthestPositions implements ports.Store.
func (s *Store) FurthestPositions(ctx context.Context, group string) (event.Positions, error) {
	return s.Positions(ctx, group)
}

// SavePositions implements ports.Store.
func (s *Store) SavePositions(ctx context.Context, group string, positions event.Positions) error {
	return s.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error { return tx.SetPositions(ctx, group, positions) })
}

// IndexMarks implements ports.ReplicaStore. A map needs no index.
func (s *Store) IndexMarks(ctx context.Context) (more bool, err error) { return false, ctx.Err() }

// ExpireMarks implements ports.ReplicaStore.
func (s *Store) ExpireMarks(ctx context.Context, age time.Duration, limit int) (int, error) {
	expired := 0
	err := s.inTurn(ctx, func() error {
		cutoff := time.Now().Add(-age)
		s.marks.edit(func(marks map[handbook.Mark]time.Time) {
			for mark, markedAt := range marks {
				if expired < limit && !markedAt.After(cutoff) {
					delete(marks, mark)
					expired++
				}
			}
		})
		return nil
	})
	return expired, err
}

func (s *Store) inTurn(ctx context.Context, fn func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		return fn()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Store) open(tx *Tx) *Tx {
	s.commitMu.Lock()
	defer s.commitMu.Unlock()
	tx.store = s
	tx.records = s.records.in(tx)
	tx.syncedAt = s.syncedAt.in(tx)
	tx.marks = s.marks.in(tx)
	tx.positions = s.positions.in(tx)
	if s.projects != nil {
		tx.projects = s.projects(tx)
	}
	return tx
}
