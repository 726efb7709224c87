// Package replica writes the handbook: its transaction, its conflicts, and the name
// refresh that carries a rename into the projects.
package replica

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/observe"
	"github.com/pin-chessboard/pinsync/app/internal/retry"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// Event is a decoded handbook event.
type Event = source.Event[handbook.Record]

// Handler applies events to the replica.
type Handler struct {
	Store ports.ReplicaStore
	Group string
	// Kinds gives the kind of each topic's records.
	Kinds    map[string]handbook.Kind
	InboxTTL time.Duration
	// ConflictWait spaces out the attempts of a name refresh that loses to edits.
	ConflictWait retry.Backoff
	Reporter     observe.Reporter

	tablesFit atomic.Bool
	blocked   blockedEvents
}

// Decoder returns decode with the replica's validation.
func Decoder(decode ports.HandbookDecoder, kinds map[string]handbook.Kind) source.Decoder[handbook.Record] {
	return func(m event.Message, record *handbook.Record, horizon time.Time) (meta event.Metadata, err error) {
		kind := kinds[m.Topic]
		*record, meta, err = decode(kind, m)
		if record.Kind = kind; err != nil {
			return meta, err
		}
		return meta, record.Validate(horizon)
	}
}

// Consume applies events and moves the stored positions over spans, in one transaction.
func (h *Handler) Consume(ctx context.Context, events []*Event, spans []event.Span) (batch.Result, error) {
	if err := h.requireTables(ctx); err != nil {
		return batch.Result{}, err
	}
	waits := h.blocked.waitsOf(events)
	result, err := h.write(ctx, events, options{
		guard: handbook.Newer, inbox: true, spans: spans, lockWait: patienceAfter(waits),
		checkAllMarks: waits > 0, // or a duplicate with a newer version would go on waiting
	})
	if errors.Is(err, ports.ErrLockWait) {
		h.blocked.note(events, waits+1)
	}
	return result, err
}

// Replay applies events as Consume would, but moves no position.
func (h *Handler) Replay(ctx context.Context, events []*Event, dryRun bool) (batch.Result, error) {
	return batch.Settle(ctx, events, func(ctx context.Context, events []*Event) (batch.Result, error) {
		return h.writePatiently(ctx, events, options{guard: handbook.Newer, inbox: true, dryRun: dryRun})
	})
}

// Repair ignores the inbox and overwrites an equal version.
func (h *Handler) Repair(ctx context.Context, events []*Event) (batch.Result, error) {
	return h.writePatiently(ctx, events, options{guard: handbook.NotOlder})
}

// Overwrite is Repair, whatever version is stored.
func (h *Handler) Overwrite(ctx context.Context, events []*Event) (batch.Result, error) {
	return h.writePatiently(ctx, events, options{guard: handbook.Unguarded})
}

// Positions returns how far the group's transactions have come.
func (h *Handler) Positions(ctx context.Context) (event.Positions, error) {
	positions, err := h.Store.Positions(ctx, h.Group)
	if positions == nil {
		positions = event.Positions{}
	}
	return positions, err
}

// SavePositions sets the positions of some partitions.
func (h *Handler) SavePositions(ctx context.Context, positions event.Positions) error {
	return h.Store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error { return tx.SetPositions(ctx, h.Group, positions) })
}

// Ping checks that the replica can be reached, and that its tables fit.
func (h *Handler) Ping(ctx context.Context) error {
	if _, err := h.Positions(ctx); err != nil {
		return err
	}
	return h.checkTables(ctx)
}
