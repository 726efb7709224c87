package clickhouse

import (
	"context"
	"fmt"
	"maps"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// The positions are shared by a database's dimensions. As in the ledger, the row
// that was inserted last wins, so a position can also be lowered.
const (
	positionsTable = "pinsync_positions"
	positionsKey   = "DimensionTable, ConsumerGroup, SourceTopic, SourceTopicId, SourcePartition"
	positionsDDL   = `(
    DimensionTable String,
    ConsumerGroup String,
    SourceTopic String,
    SourceTopicId UUID,
    SourcePartition Int32,
    NextOffset Int64,
    SavedAt DateTime('UTC') DEFAULT now()
)
ENGINE = ReplacingMergeTree
ORDER BY (` + positionsKey + ")"
)

type positionRow struct {
	DimensionTable  string
	ConsumerGroup   string
	SourceTopic     string
	SourceTopicID   uuid.UUID `ch:"SourceTopicId"`
	SourcePartition int32
	NextOffset      int64
}

func (r positionRow) partition() event.Partition {
	return event.Partition{Topic: r.SourceTopic, TopicID: r.SourceTopicID, Index: r.SourcePartition}
}

// Positions implements ports.PositionStore. A server that lacks rows of its replicas answers
// with the positions that were saved on itself.
func (t *Table[R]) Positions(ctx context.Context, group string) (event.Positions, error) {
	positions, err := t.positions(ctx, group)
	if err != nil {
		return nil, t.wrap("read the positions of", err)
	}
	return positions, nil
}

func (t *Table[R]) positions(ctx context.Context, group string) (event.Positions, error) {
	s, err := t.shapeForPositions(ctx)
	if err != nil {
		return nil, err
	}
	session, err := t.db.pool.Session(ctx)
	if err != nil {
		return nil, err
	}
	defer session.End()
	here, furthest, err := t.positionsOn(ctx, session, s, group)
	if err != nil || maps.Equal(furthest.Capped(here), furthest) {
		return furthest, err
	}
	if holds, err := t.holdsAllRows(ctx, session, s); !holds {
		return here, err
	}
	return furthest, nil
}

// FurthestPositions implements ports.ReplicatedStore. They start afresh when ClickHouse gives
// up a part for lost.
func (t *Table[R]) FurthestPositions(ctx context.Context, group string) (event.Positions, error) {
	positions, err := t.furthestPositions(ctx, group)
	return positions, t.wrap("read the positions of", err)
}

func (t *Table[R]) furthestPositions(ctx context.Context, group string) (event.Positions, error) {
	s, err := t.shapeForPositions(ctx)
	if err != nil || !s.stored.replicated() {
		return nil, err
	}
	session, err := t.db.pool.Session(ctx)
	if err != nil {
		return nil, err
	}
	defer session.End()
	_, furthest, err := t.positionsOn(ctx, session, s, group)
	return furthest, err
}

func (t *Table[R]) shapeForPositions(ctx context.Context) (*shape, error) {
	if t.declared() { // It may have been made again this instant.
		return t.readShape(ctx)
	}
	return t.readable(ctx)
}

// positionsOn returns those that were saved on the session's server, and the furthest of any.
func (t *Table[R]) positionsOn(ctx context.Context, session *native.Session, s *shape, group string) (here, furthest event.Positions, err error) {
	owner, err := t.ownerOn(ctx, session, s)
	if err != nil {
		return nil, nil, err
	}
	saved, err := t.db.through(session.Pool).savedPositions(ctx, owner, group)
	if err != nil {
		return nil, nil, err
	}
	here, furthest = event.Positions{}, event.Positions{}
	for _, row := range saved {
		partition := row.partition()
		furthest[partition] = max(furthest[partition], row.NextOffset)
		if row.DimensionTable == owner.String() {
			here[partition] = row.NextOffset
		}
	}
	return here, furthest, nil
}

// savedPositions returns each server's. Once merged, rows of two servers have no order.
func (db *DB) savedPositions(ctx context.Context, o owner, group string) ([]positionRow, error) {
	return query[positionRow](ctx, db, fmt.Sprintf(
		"SELECT %[1]s, argMax(NextOffset, _block_number) FROM %[2]s WHERE %[3]s AND ConsumerGroup = %[4]s GROUP BY %[1]s",
		positionsKey, db.qualify(positionsTable), o.condition(), textLiteral(group)))
}

// SavePositions implements ports.PositionStore. It fails if the rows before them went to
// another server, and the one in use does not have them.
func (t *Table[R]) SavePositions(ctx context.Context, group string, positions event.Positions) error {
	return t.wrap("save the positions of", t.savePositions(ctx, group, positions))
}

func (t *Table[R]) savePositions(ctx context.Context, group string, positions event.Positions) error {
	s, err := t.readable(ctx)
	if err != nil {
		return err
	}
	session, err := t.db.pool.Session(ctx)
	if err != nil {
		return err
	}
	defer session.End()
	db := t.db.through(session.Pool)
	owner, err := t.ownerOn(ctx, session, s)
	if err != nil {
		return err
	}
	for partition := range positions {
		if err := t.checkNoRowsMissing(ctx, session, s, reader{group, partition.Topic}, owner); err != nil {
			return err
		}
	}
	var rows []positionRow
	if owner.server != "" { // The furthest position counts, so none may stay past the new one.
		saved, err := db.savedPositions(ctx, owner, group)
		if err != nil {
			return err
		}
		for _, row := range saved {
			if next, set := positions[row.partition()]; set && row.NextOffset > next {
				row.NextOffset = next
				rows = append(rows, row)
			}
		}
	}
	for partition, next := range positions {
		rows = append(rows, positionRow{
			DimensionTable:  owner.String(),
			ConsumerGroup:   group,
			SourceTopic:     partition.Topic,
			SourceTopicID:   partition.TopicID,
			SourcePartition: partition.Index,
			NextOffset:      next,
		})
	}
	return insert(ctx, db, positionsTable, rows)
}
