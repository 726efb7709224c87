package replica

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// positionRow is a row of pinsync_positions.
type positionRow struct {
	Topic      string
	TopicID    uuid.UUID
	Partition  int32
	NextOffset int64
}

var positionModel = session.ModelOf[positionRow]()

// Positions implements ports.Store.
func (s *Store) Positions(ctx context.Context, group string) (event.Positions, error) {
	var rows []positionRow
	err := s.pool.Scan(ctx, s.pool.Select("{schema}.pinsync_positions", &rows).Where("consumer_group = $1"), group)
	return positionsOf(rows), err
}

// LockPositions implements ports.Tx.
func (t *Tx) LockPositions(ctx context.Context, group string, partitions []event.Partition) (event.Positions, error) {
	// A group has few rows, and filtering them is quicker than a join.
	names := session.Column(partitions, func(p *event.Partition) string { return fmt.Sprintf("%s %s %d", p.Topic, p.TopicID, p.Index) })
	rows, err := session.Query(ctx, t.on, positionModel.Targets, "SELECT "+positionModel.Columns+`
		FROM {schema}.pinsync_positions AS p WHERE consumer_group = $1 AND concat_ws(' ', topic, topic_id, partition) = ANY($2)
		ORDER BY topic, topic_id, partition FOR UPDATE`, group, names)
	return positionsOf(rows), err
}

// SetPositions implements ports.Tx.
func (t *Tx) SetPositions(ctx context.Context, group string, positions event.Positions) error {
	return setPositions(ctx, t.on, group, positions)
}

// SavePositions implements ports.Store.
func (s *Store) SavePositions(ctx context.Context, group string, positions event.Positions) error {
	return setPositions(ctx, s.pool.Session, group, positions)
}

func setPositions(ctx context.Context, on session.Session, group string, positions event.Positions) error {
	if len(positions) == 0 {
		return nil
	}
	partitions := slices.SortedFunc(maps.Keys(positions), func(a, b event.Partition) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Index, b.Index))
	})
	_, err := on.Exec(ctx, `
		INSERT INTO {schema}.pinsync_positions (consumer_group, topic, topic_id, partition, next_offset)
		VALUES ($1, unnest($2::text[]), unnest($3::uuid[]), unnest($4::int[]), unnest($5::bigint[]))
		ON CONFLICT (consumer_group, topic, topic_id, partition) DO UPDATE SET next_offset = excluded.next_offset`,
		group,
		session.Column(partitions, func(p *event.Partition) string { return p.Topic }),
		session.UUIDColumn(partitions, func(p *event.Partition) uuid.UUID { return p.TopicID }),
		session.Column(partitions, func(p *event.Partition) int32 { return p.Index }),
		session.Column(partitions, func(p *event.Partition) int64 { return positions[*p] }))
	return err
}

func positionsOf(rows []positionRow) event.Positions {
	positions := make(event.Positions, len(rows))
	for _, r := range rows {
		positions[event.Partition{Topic: r.Topic, TopicID: r.TopicID, Index: r.Partition}] = r.NextOffset
	}
	return positions
}
