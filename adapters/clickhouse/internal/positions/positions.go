// Package positions keeps how far each group has stored its topics. Rows and positions are
// replicated apart, so it sees to it that a position never covers a row that the server lacks.
package positions

import (
	"context"
	"errors"
	"sync"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/replica"
	"github.com/pin-chessboard/pinsync/domain/event"
)

var (
	errMoved     = errors.New("another server has taken over, and may lack the last rows: they will be read again")
	errPartsLost = errors.New("ClickHouse has given up some parts for lost: their rows will be read again")
)

// Dimension is the table whose positions are kept, as it was last found.
type Dimension struct {
	Table    catalog.Table
	Replicas replica.Set
	// Declared says that someone else makes the table, so no migration resets its positions.
	Declared bool
	// PositionsReplicated says that other servers see the positions that are saved on this one.
	PositionsReplicated bool
}

// Store keeps the positions of one dimension. It is safe for concurrent use.
type Store struct {
	db *database.DB

	mu sync.Mutex
	// firstEpoch is that of the first call, and epochs has that of each reader's last save.
	firstEpoch epoch
	epochs     map[reader]epoch
}

// reader is who saves positions, and goes back to the stored ones if that fails.
type reader struct{ group, topic string }

// epoch counts the events that can take acknowledged rows away. While it stays the same, the
// server in use has all that was inserted.
type epoch struct {
	failovers int
	lostParts int64
	shard     string
}

// New returns a store that reaches the positions through db.
func New(db *database.DB) *Store { return &Store{db: db} }

// Save fails if the rows before the positions went to another server, and the one in use does
// not have them.
func (s *Store) Save(ctx context.Context, d Dimension, group string, next event.Positions) error {
	session, err := s.db.Session(ctx)
	if err != nil {
		return err
	}
	defer session.End()
	statuses, err := replica.StatusesOn(ctx, session, []string{d.Question(group).replicas})
	if err != nil {
		return d.Replicas.NameGrants(err)
	}
	l, err := s.labelOn(session.Server(), statuses, d)
	if err != nil {
		return err
	}
	now := epoch{failovers: session.Moves, lostParts: l.lostParts, shard: l.shard}
	for partition := range next {
		if err := s.checkNoRowsMissing(ctx, session, d, reader{group, partition.Topic}, now); err != nil {
			return err
		}
	}
	var changed []row
	if l.server != "" { // The furthest position counts, so no server's may stay past the new one.
		saved, err := readRows(ctx, session.DB, group)
		if err != nil {
			return err
		}
		for _, r := range l.among(saved, group) {
			if offset, set := next[r.partition()]; set && r.NextOffset > offset {
				r.NextOffset = offset
				changed = append(changed, r)
			}
		}
	}
	for partition, offset := range next {
		changed = append(changed, row{
			DimensionTable:  l.String(),
			ConsumerGroup:   group,
			SourceTopic:     partition.Topic,
			SourceTopicID:   partition.TopicID,
			SourcePartition: partition.Index,
			NextOffset:      offset,
		})
	}
	return database.Insert(ctx, session.DB, Table.Name, changed)
}

// labelOn returns the label of the dimension's rows on a server.
func (s *Store) labelOn(server string, statuses replica.Statuses, d Dimension) (label, error) {
	l := label{table: d.Table.Name}
	if d.Table.SameOnEveryServer() {
		return l, nil
	}
	if d.Declared && !d.Table.Replicated() { // Replicas may each have their own id.
		l.tableID = d.Table.ID
	}
	if d.PositionsReplicated {
		l.server = server
	}
	status, err := d.Replicas.StatusIn(statuses)
	if err != nil {
		return label{}, err
	}
	l.lostParts = status.LostParts
	l.shard = shardOf(status.Path)
	s.noteFirstEpoch(l)
	return l, nil
}

// checkNoRowsMissing returns an error, once for each reader, if the session's server may lack
// rows that were inserted since the reader's last save.
func (s *Store) checkNoRowsMissing(ctx context.Context, session database.Session, d Dimension, r reader, now epoch) error {
	if d.Table.SameOnEveryServer() {
		return nil
	}
	was := s.swapEpoch(r, now)
	if was == now {
		return nil
	}
	if was.shard != now.shard {
		return errMoved
	}
	if was.lostParts != now.lostParts {
		return errPartsLost
	}
	holds, err := d.Replicas.HoldsAllRows(ctx, session)
	if err != nil {
		return err
	}
	if !holds {
		return errMoved
	}
	return nil
}

func (s *Store) noteFirstEpoch(l label) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.epochs == nil {
		s.firstEpoch = epoch{lostParts: l.lostParts, shard: l.shard}
		s.epochs = map[reader]epoch{}
	}
}

// swapEpoch sets a reader's epoch, and returns the one before.
func (s *Store) swapEpoch(r reader, now epoch) epoch {
	s.mu.Lock()
	defer s.mu.Unlock()
	was, known := s.epochs[r]
	s.epochs[r] = now
	if !known {
		return s.firstEpoch
	}
	return was
}
