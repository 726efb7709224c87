package memory

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

var _ ports.Tx = (*Tx)(nil)

var errReadOnly = errors.New("memory: a view, or a transaction that has ended, can neither write nor lock")

// Tx is a transaction of a Store. Like a database's, it is for one goroutine.
type Tx struct {
	store       *Store
	readOnly    bool
	lockTimeout time.Duration
	// undo runs backwards on a rollback, and apply forwards on a commit.
	undo, apply []func()

	records   rows[handbook.Key, handbook.Record]
	syncedAt  rows[handbook.Key, time.Time]
	marks     rows[handbook.Mark, time.Time]
	positions rows[groupPartition, int64]
	projects  ports.ProjectStore
	// builtIn and projectEvent are set by a table's In, so no wrapper around its result can hide them.
	builtIn      *builtInProjects
	projectEvent func(project.ID) (event.Outgoing, error)
}

// savepoint is the lengths of a transaction's two logs.
type savepoint struct{ undo, apply int }

// OnRollback has undo called if the transaction, or the Attempt under way, fails.
// Later functions run first.
func (tx *Tx) OnRollback(undo func()) { tx.undo = append(tx.undo, undo) }

// Attempt implements ports.Tx.
func (tx *Tx) Attempt(ctx context.Context, fn func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	start := savepoint{undo: len(tx.undo), apply: len(tx.apply)}
	err := fn()
	if err != nil {
		tx.rollBackTo(start)
	}
	return err
}

// Projects implements ports.Tx.
func (tx *Tx) Projects() ports.ProjectStore { return tx.projects }

// ProjectEvent implements ports.SaveTx.
func (tx *Tx) ProjectEvent(ctx context.Context, id project.ID) (event.Outgoing, error) {
	if err := tx.checkWritable(ctx); err != nil {
		return event.Outgoing{}, err
	}
	if tx.projectEvent == nil {
		return event.Outgoing{}, ports.ErrNoProjectPayload
	}
	return tx.projectEvent(id)
}

// LockPositions implements ports.Tx.
func (tx *Tx) LockPositions(ctx context.Context, group string, partitions []event.Partition) (event.Positions, error) {
	if err := tx.checkWritable(ctx); err != nil {
		return nil, err
	}
	positions := event.Positions{}
	for _, partition := range partitions {
		if next, ok := tx.positions.get(groupPartition{group, partition}); ok {
			positions[partition] = next
		}
	}
	return positions, nil
}

// SetPositions implements ports.Tx.
func (tx *Tx) SetPositions(ctx context.Context, group string, positions event.Positions) error {
	if err := tx.checkWritable(ctx); err != nil {
		return err
	}
	for partition, next := range positions {
		tx.positions.put(groupPartition{group, partition}, next)
	}
	return nil
}

// Enqueue implements ports.Tx.
func (tx *Tx) Enqueue(ctx context.Context, events ...event.Outgoing) error {
	if err := tx.checkWritable(ctx); err != nil {
		return err
	}
	if slices.ContainsFunc(events, func(e event.Outgoing) bool { return len(e.Payload) == 0 }) {
		return event.Defectf(event.CodeStoreRefused, "an outgoing event has no Payload")
	}
	if slices.ContainsFunc(events, func(e event.Outgoing) bool { return e.AggregateID == uuid.Nil }) {
		return event.Defectf(event.CodeStoreRefused, "an outgoing event has no AggregateID")
	}
	if len(events) == 0 {
		return nil
	}
	entries := newEntries(events)
	tx.onCommit(func() { tx.store.add(entries) })
	return nil
}

func (tx *Tx) checkWritable(ctx context.Context) error {
	if tx.readOnly {
		return errReadOnly
	}
	return ctx.Err()
}

func (tx *Tx) onCommit(apply func()) { tx.apply = append(tx.apply, apply) }

func (tx *Tx) commit() {
	for _, apply := range tx.apply {
		apply()
	}
	tx.undo = nil
	tx.apply = nil
}

func (tx *Tx) rollBackTo(start savepoint) {
	for _, undo := range slices.Backward(tx.undo[start.undo:]) {
		undo()
	}
	tx.undo = tx.undo[:start.undo]
	tx.apply = tx.apply[:start.apply]
}

// end undoes whatever was not committed.
func (tx *Tx) end() {
	tx.rollBackTo(savepoint{})
	tx.readOnly = true
}
