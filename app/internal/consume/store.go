package consume

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
)

var errDeadLetterWrite = errors.New("write a dead letter")

// store stores parts as one batch, and only then commits their offsets.
func (m *member[R]) store(ctx context.Context, parts []*part[R], lockWaits int) (batch.Result[R], error) {
	var began time.Time
	b := batch.Batch[R]{Purpose: batch.Consume, LockWaits: lockWaits}
	for _, p := range parts {
		b.Events = append(b.Events, p.events...)
		b.Spans = append(b.Spans, p.span)
	}
	b.BeforeWrite = func(ctx context.Context) error {
		// Dead letters go first, because the store's position is about to pass them.
		err := m.writeDeadLetters(ctx, parts)
		began = time.Now()
		return err
	}
	applyDecisions(m.decisions, b.Events)

	ctx, end := m.Reporter.Span(ctx, "consume", tracesOf(b.Events)...)
	result, err := m.write(ctx, b)
	end(err)
	if err != nil {
		return result, err
	}
	m.Handler.LogBatch(ctx, b, result, time.Since(began))
	m.report(ctx, b.Events, result)
	m.noteLastStored(b.Events)
	m.commit(parts, result.Frontiers)
	return result, nil
}

func (m *member[R]) noteLastStored(events []*source.Event[R]) {
	for _, e := range slices.Backward(events) {
		if e.Outcome == event.Applied {
			m.lastStored.Store(new(e.Row))
			return
		}
	}
}

func (m *member[R]) write(ctx context.Context, b batch.Batch[R]) (batch.Result[R], error) {
	if _, err := m.Gate.Recheck(ctx); err != nil {
		return batch.Result[R]{}, fmt.Errorf("store a batch: %w", err)
	}
	return m.Handler.Write(ctx, b)
}

// writeDeadLetters writes the letters that parts still need.
func (m *member[R]) writeDeadLetters(ctx context.Context, parts []*part[R]) error {
	var (
		owners []*part[R]
		needed []event.Letter
	)
	for _, p := range parts {
		for _, e := range p.needLetters() {
			owners = append(owners, p)
			needed = append(needed, event.Letter{Source: *e.Message, Defect: *e.Defect})
		}
	}
	var failure error
	for i, err := range m.Letters.Write(ctx, needed) {
		if err != nil {
			failure = fmt.Errorf("%w to %s: %w", errDeadLetterWrite, m.source.LetterTopic, err)
		} else {
			owners[i].deadLettered[needed[i].Source.Offset] = true
		}
	}
	return failure
}

func (m *member[R]) commit(parts []*part[R], frontiers map[event.Partition]time.Time) {
	if m.checkpoints == nil {
		for _, p := range parts {
			p.claim.Commit(p.span.To)
		}
		return
	}
	spans := make([]storedSpan, len(parts))
	for i, p := range parts {
		spans[i] = storedSpan{p.claim, p.span, frontiers[p.span.Partition]}
	}
	m.checkpoints.add(spans)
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
