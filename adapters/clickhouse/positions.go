package clickhouse

import (
	"context"
	"fmt"
	"strings"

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

// Positions implements ports.PositionStore.
func (t *Table[R]) Positions(ctx context.Context, group string) (event.Positions, error) {
	owner, err := t.positionsOwner(ctx, t.readShape)
	if err != nil {
		return nil, t.wrap("read the positions of", err)
	}
	rows, err := query[positionRow](ctx, t.db, fmt.Sprintf(
		"SELECT %[1]s, argMax(NextOffset, _block_number) FROM %[2]s WHERE DimensionTable = %[3]s AND ConsumerGroup = %[4]s GROUP BY %[1]s",
		positionsKey, t.db.qualify(positionsTable), nameLiteral(owner), textLiteral(group)))
	if err != nil {
		return nil, t.wrap("read the positions of", err)
	}
	positions := make(event.Positions, len(rows))
	for _, r := range rows {
		positions[event.Partition{Topic: r.SourceTopic, TopicID: r.SourceTopicID, Index: r.SourcePartition}] = r.NextOffset
	}
	return positions, nil
}

// SavePositions implements ports.PositionStore.
func (t *Table[R]) SavePositions(ctx context.Context, group string, positions event.Positions) error {
	owner, err := t.positionsOwner(ctx, t.readable)
	if err != nil {
		return t.wrap("save the positions of", err)
	}
	rows := make([]positionRow, 0, len(positions))
	for partition, next := range positions {
		rows = append(rows, positionRow{
			DimensionTable:  owner,
			ConsumerGroup:   group,
			SourceTopic:     partition.Topic,
			SourceTopicID:   partition.TopicID,
			SourcePartition: partition.Index,
			NextOffset:      next,
		})
	}
	return t.wrap("save the positions of", insert(ctx, t.db, positionsTable, rows))
}

// positionsOwner returns the DimensionTable of t's positions. A declared table is made again
// without us, so there its UUID tells it from its predecessor. Replicas may each have their own.
func (t *Table[R]) positionsOwner(ctx context.Context, shapeOf func(context.Context) (*shape, error)) (string, error) {
	if !t.declared() {
		return t.spec.Name, nil
	}
	s, err := shapeOf(ctx)
	if err != nil || !strings.HasPrefix(s.stored.Engine, "ReplacingMergeTree") || s.stored.ID == uuid.Nil {
		return t.spec.Name, err
	}
	return t.spec.Name + "/" + s.stored.ID.String(), nil
}

// resetOrphans sets the positions of a table that no longer exists to 0. It looks
// first, so that a migration with nothing to reset needs no right to insert.
func (db *DB) resetOrphans(ctx context.Context, table string) error {
	orphans, err := values[string](ctx, db, "SELECT ConsumerGroup "+db.fromOrphans(table)+" LIMIT 1")
	if err != nil || len(orphans) == 0 {
		return err
	}
	return db.pool.Exec(ctx, db.resetOrphansSQL(table))
}

func (db *DB) resetOrphansSQL(table string) string {
	return fmt.Sprintf("INSERT INTO %[1]s (%[2]s, NextOffset)\nSELECT DISTINCT %[2]s, 0\n%[3]s",
		db.qualify(positionsTable), positionsKey, db.fromOrphans(table))
}

func (db *DB) fromOrphans(table string) string {
	return fmt.Sprintf("FROM %s\nWHERE DimensionTable = %s AND DimensionTable NOT IN (SELECT name FROM system.tables WHERE database = %s)",
		db.qualify(positionsTable), nameLiteral(table), nameLiteral(db.name))
}
