// Package ingest writes a dimension: it looks up what it must, plans a batch and inserts the winners.
package ingest

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Handler applies events to a dimension's table.
type Handler[R dimension.Row] struct {
	Store ports.DimensionStore[R]
	// NewDecoder returns the decoder of the table's rows.
	NewDecoder func(*dimension.Schema) (ports.DimensionDecoder[R], error)
	Stream     source.Stream
	State      state.Group
	// BatchSize is the most rows in one insert.
	BatchSize int
	// RefreshEvery is how often the frontiers take in the rows that others have written.
	RefreshEvery time.Duration
	Reporter     task.Reporter

	frontiers frontiers
	bound     atomic.Pointer[binding[R]]
}

// binding is a decoder, and the schema that it was made for.
type binding[R any] struct {
	schema  *dimension.Schema
	columns string
	decode  source.Decoder[R]
}

// Validated returns decode with a dimension's validation.
func Validated[R dimension.Row](decode ports.DimensionDecoder[R]) source.Decoder[R] {
	return func(m event.Message, row *R, horizon time.Time) (meta event.Metadata, err error) {
		*row, meta, err = decode(m)
		if err != nil {
			return meta, err
		}
		// A host's row may take its time from the value instead.
		meta.TimeFromKafka = meta.TimeFromKafka && (*row).Stamp().UpsertedAt.Equal(meta.Time)
		meta.UnknownEnum = dimension.UnknownEnum(row)
		return meta, dimension.Check(row, horizon)
	}
}

// Decoder returns the decoder for the table as it is now. Its rows have the time that the
// table will give back.
func (h *Handler[R]) Decoder(ctx context.Context) (source.Decoder[R], string, error) {
	schema, err := h.Store.Schema(ctx)
	if err != nil {
		return nil, "", err
	}
	if bound := h.bound.Load(); bound != nil && bound.schema == schema {
		return bound.decode, bound.columns, nil
	}
	decode, err := h.NewDecoder(schema)
	if err != nil {
		return nil, "", err
	}
	bound := &binding[R]{schema: schema, columns: schema.Digest(), decode: h.rounded(Validated(decode), schema)}
	h.bound.Store(bound)
	return bound.decode, bound.columns, nil
}

func (h *Handler[R]) rounded(decode source.Decoder[R], schema *dimension.Schema) source.Decoder[R] {
	if schema.Time.Tick() == time.Nanosecond {
		return decode
	}
	return func(m event.Message, row *R, horizon time.Time) (event.Metadata, error) {
		meta, err := decode(m, row, horizon)
		if err == nil {
			h.Store.SetTime(row, schema.Round((*row).Stamp().UpsertedAt))
		}
		return meta, err
	}
}

// LogBatch writes a line for the batch, one for its insert, and one for each defect.
func (h *Handler[R]) LogBatch(ctx context.Context, b batch.Batch[R], result batch.Result[R], took time.Duration) {
	log := h.Reporter.Log
	log.InfoContext(ctx, "consumed", "topic", b.Spans[0].Partition.Topic, "offsets", task.Offsets(b.Spans), "size", len(b.Events))
	h.Reporter.LogDefects(ctx, source.Defects(b.Events), func(i int) {
		e := b.Events[i]
		log.ErrorContext(ctx, "skipped-poison", "id", e.Row.Key().String(), task.OriginAttr(e.Message), task.DefectAttr(e.Defect), task.TraceAttr(e.Meta.Trace))
	})
	if result.Rows > 0 {
		log.InfoContext(ctx, "flushed", "rows", result.Rows, "duration", took.Round(time.Microsecond).String())
	}
}
