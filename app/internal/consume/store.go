package consume

import (
	"context"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// store stores parts as one batch, and only then commits their offsets.
func (m *member[R]) store(ctx context.Context, parts []*part[R]) error {
	var events []*source.Event[R]
	spans := make([]event.Span, len(parts))
	for i, p := range parts {
		events, spans[i] = append(events, p.events...), p.span
	}

	markSkipped(&m.skips, events)

	var took time.Duration
	ctx, end := m.Reporter.Span(ctx, "consume", tracesOf(events)...)
	result, err := batch.Settle(ctx, events, func(ctx context.Context, storable []*source.Event[R]) (batch.Result, error) {
		// Dead letters go first, because the store's position is about to pass them.
		if err := m.writeDeadLetters(ctx, parts); err != nil {
			return batch.Result{}, err
		}
		began := time.Now()
		result, err := m.Handler.Consume(ctx, storable, spans)
		if took = time.Since(began); err != nil {
			err = fmt.Errorf("store a batch: %w", err)
		}
		return result, err
	})
	end(err)
	if err != nil {
		return err
	}

	m.Handler.LogBatch(ctx, events, spans, result, took)
	m.count(ctx, events, result)
	m.commit(parts)
	return nil
}

func (m *member[R]) commit(parts []*part[R]) {
	var spans []storedSpan
	for _, p := range parts {
		if m.checkpoints == nil {
			p.claim.Commit(p.span.To)
		} else {
			spans = append(spans, storedSpan{p.claim, p.span})
		}
	}
	if len(spans) > 0 {
		m.checkpoints.add(spans)
	}
}

// tracesOf returns the traces that events came with.
func tracesOf[R any](events []*source.Event[R]) []event.Trace {
	var traces []event.Trace
	for _, e := range events {
		if e.Meta.Trace.Parent != "" {
			traces = append(traces, e.Meta.Trace)
		}
	}
	return traces
}
