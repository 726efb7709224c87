package postgres

import (
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
)

const selectPositions = `SELECT topic, topic_id, partition, next_offset FROM {schema}.pinsync_positions WHERE consumer_group = $1`

// Positions implements ports.ReplicaStore.
func (s *Store) Positions(ctx context.Context, group string) (event.Positions, error) {
	return s.pool.positions(ctx, selectPositions, group)
}

func (t *transaction) LockPositions(ctx context.Context, group string, partitions []event.Partition) (event.Positions, error) {
	return t.positions(ctx, selectPositions+`
		AND (topic, topic_id, partition) IN (SELECT * FROM unnest($2::text[], $3::uuid[], $4::int[]))
		ORDER BY topic, topic_id, partition FOR UPDATE`, partitionArgs(group, partitions)...)
}

func (t *transaction) SetPositions(ctx context.Context, group string, positions event.Positions) error {
	partitions := slices.Collect(maps.Keys(positions))
	offsets := column(partitions, func(p *event.Partition) int64 { return positions[*p] })
	_, err := t.exec(ctx, `
		INSERT INTO {schema}.pinsync_positions (consumer_group, topic, topic_id, partition, next_offset)
		SELECT $1, * FROM unnest($2::text[], $3::uuid[], $4::int[], $5::bigint[]) ORDER BY 2, 3, 4
		ON CONFLICT (consumer_group, topic, topic_id, partition) DO UPDATE SET next_offset = excluded.next_offset`,
		append(partitionArgs(group, partitions), offsets)...)
	return err
}

func partitionArgs(group string, partitions []event.Partition) []any {
	return []any{
		group,
		column(partitions, func(p *event.Partition) string { return p.Topic }),
		uuids(partitions, func(p *event.Partition) uuid.UUID { return p.TopicID }),
		column(partitions, func(p *event.Partition) int32 { return p.Index }),
	}
}

func (s session) positions(ctx context.Context, statement string, args ...any) (event.Positions, error) {
	type row struct {
		event.Partition
		next int64
	}
	rows, err := query(ctx, s, func(r *row) []any { return []any{&r.Topic, &r.TopicID, &r.Index, &r.next} }, statement, args...)
	positions := make(event.Positions, len(rows))
	for _, r := range rows {
		positions[r.Partition] = r.next
	}
	return positions, err
}
