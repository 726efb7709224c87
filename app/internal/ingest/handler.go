// Package ingest writes a dimension: it folds a batch and inserts the winners.
package ingest

import (
	"context"
	"sync"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/observe"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Handler applies events to a dimension's table.
type Handler[R dimension.Row] struct {
	Store    ports.DimensionStore[R]
	Source   source.Source[R]
	Reporter observe.Reporter

	warnOnce sync.Once
}

// Decoder returns decode with a dimension's validation.
func Decoder[R dimension.Row](decode ports.DimensionDecoder[R]) source.Decoder[R] {
	return func(m event.Message, row *R, horizon time.Time) (meta event.Metadata, err error) {
		if *row, meta, err = decode(m); err != nil {
			return meta, err
		}
		return meta, dimension.Check(row, horizon)
	}
}

// Rounded returns decode with the Stamp that store would give back, so that rows are
// folded and compared as they are stored.
func Rounded[R dimension.Row](decode source.Decoder[R], store ports.DimensionStore[R]) source.Decoder[R] {
	shaped, ok := store.(ports.ShapedStore[R])
	if !ok {
		return decode
	}
	return func(m event.Message, row *R, horizon time.Time) (event.Metadata, error) {
		meta, err := decode(m, row, horizon)
		if err == nil {
			shaped.Round(row)
		}
		return meta, err
	}
}

// Prepare returns an error while the table is missing, or does not fit the rows or the decoder.
func (h *Handler[R]) Prepare(ctx context.Context) error {
	if shaped, ok := h.Store.(ports.ShapedStore[R]); ok {
		if err := shaped.Prepare(ctx); err != nil {
			return err
		}
	}
	return h.Source.Ready(ctx)
}

// Consume needs no look-up, since the table keeps the latest row whatever the order
// of inserts.
func (h *Handler[R]) Consume(ctx context.Context, events []*source.Event[R], _ []event.Span) (batch.Result, error) {
	return h.insert(ctx, events, nil)
}

// Repair inserts the rows of events.
func (h *Handler[R]) Repair(ctx context.Context, events []*source.Event[R]) (batch.Result, error) {
	return h.insert(ctx, events, nil)
}

// Overwrite is Repair: a row's time decides, not its version.
func (h *Handler[R]) Overwrite(ctx context.Context, events []*source.Event[R]) (batch.Result, error) {
	return h.Repair(ctx, events)
}

// Replay looks the entities up first, to tell which events are stale. It does so only
// once, or after a refusal it would take its own inserts for newer rows.
func (h *Handler[R]) Replay(ctx context.Context, events []*source.Event[R], dryRun bool) (batch.Result, error) {
	var keys []dimension.Key
	for _, e := range events {
		if e.Storable() {
			keys = append(keys, e.Row.Key())
		}
	}
	rows, err := h.Store.Latest(ctx, keys...)
	if err != nil {
		return batch.Result{}, err
	}
	stored := dimension.StampsOf(rows)
	return batch.Settle(ctx, events, func(ctx context.Context, events []*source.Event[R]) (batch.Result, error) {
		if dryRun {
			return batch.Result{Outcomes: outcomes(events, stored)}, nil
		}
		return h.insert(ctx, events, stored)
	})
}

// Ping checks that the table can be reached, and fits.
func (h *Handler[R]) Ping(ctx context.Context) error {
	if err := h.Store.Ping(ctx); err != nil {
		return err
	}
	return h.Source.Ready(ctx)
}

// LogBatch writes a line for the batch, one for its insert, and one for each defect.
func (h *Handler[R]) LogBatch(ctx context.Context, events []*source.Event[R], spans []event.Span, result batch.Result, took time.Duration) {
	log := h.Reporter.Log
	log.InfoContext(ctx, "consumed", "topic", spans[0].Partition.Topic, "offsets", observe.Offsets(spans), "size", len(events))
	h.Reporter.Defects.Log(ctx, log, source.Defects(events), func(i int) {
		e := events[i]
		log.ErrorContext(ctx, "skipped-poison", "id", e.Row.Key().String(), observe.Origin(e.Message), observe.Defect(e.Defect))
	})
	if result.Rows > 0 {
		log.InfoContext(ctx, "flushed", "rows", result.Rows, "duration", took.Round(time.Microsecond).String())
	}
}
