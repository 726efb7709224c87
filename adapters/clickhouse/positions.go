package clickhouse

import (
	"context"
	"fmt"
	"maps"

	"github.com/google/uuid"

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

// Positions implements ports.PositionStore. They never pass the rows of the server in use: one
// that lacks rows of its replicas answers with the positions that were saved on itself.
func (t *Table[R]) Positions(ctx context.Context, group string) (event.Positions, error) {
	positions, err := t.positions(ctx, group)
	if err != nil {
		return nil, t.wrap("read the positions of", err)
	}
	return positions, nil
}

func (t *Table[R]) positions(ctx context.Context, group string) (event.Positions, error) {
	shapeOf := t.readable
	if t.declared() { // It may have been made again this instant.
		shapeOf = t.readShape
	}
	s, err := shapeOf(ctx)
	if err != nil {
		return nil, err
	}
	session, err := t.db.pool.Session(ctx)
	if err != nil {
		return nil, err
	}
	defer session.End()
	owner, err := t.ownerOn(ctx, session, s)
	if err != nil {
		return nil, err
	}
	saved, err := t.db.through(session.Pool).savedPositions(ctx, owner, group)
	if err != nil {
		return nil, err
	}
	here, furthest := event.Positions{}, event.Positions{}
	for _, row := range saved {
		partition := row.partition()
		furthest[partition] = max(furthest[partition], row.NextOffset)
		if row.DimensionTable == owner.String() {
			here[partition] = row.NextOffset
		}
	}
	if maps.Equal(furthest.Capped(here), furthest) {
		return furthest, nil
	}
	if holds, err := t.holdsAllRows(ctx, session, s); !holds {
		return here, err
	}
	return furthest, nil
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
