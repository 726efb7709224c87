package consume

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// maxDecodes is how often one attempt follows a table that is being altered, before it counts as failed.
const maxDecodes = 4

// store stores parts as one batch, decoded for the table as it is now.
func (m *member[R]) store(ctx context.Context, parts []*part[R], lockWaits int) (batch.Result[R], error) {
	check := m.Gate.Recheck
	for decodes := 0; ; decodes++ {
		pass, err := check(ctx)
		if err != nil {
			return batch.Result[R]{}, fmt.Errorf("store a batch: %w", err)
		}
		if err := m.fetch(ctx, parts, pass.Source); err != nil {
			return batch.Result[R]{}, err
		}
		for _, p := range parts {
			if decodes > 0 || p.columns != pass.Source.Columns {
				p.decode(pass.Source)
			}
		}
		result, err := m.write(ctx, parts, lockWaits)
		if !errors.Is(err, ports.ErrColumnsChanged) || decodes == maxDecodes {
			return result, err
		}
		check = m.Gate.Check
	}
}

// write stores the events of parts, and only then commits their offsets.
func (m *member[R]) write(ctx context.Context, parts []*part[R], lockWaits int) (batch.Result[R], error) {
	b := batch.Batch[R]{Purpose: batch.Consume, LockWaits: lockWaits}
	for _, p := range parts {
		b.Events = append(b.Events, p.events...)
		b.Spans = append(b.Spans, p.span)
	}
	decided, err := m.decisions.about(ctx, b.Spans)
	if err != nil {
		return batch.Result[R]{}, err
	}
	stored := make([]storedSpan, len(parts))
	for i, p := range parts {
		stored[i] = storedSpan{claim: p.claim, span: p.span, usedSkips: applyDecisions(decided, p.events)}
	}
	var began time.Time
	b.BeforeWrite = func(ctx context.Context) error {
		// Dead letters go first, because the store's position is about to pass them.
		err := m.writeDeadLetters(ctx, parts, decided)
		began = time.Now()
		return err
	}

	ctx, end := m.Reporter.Span(ctx, "consume", tracesOf(b.Events)...)
	result, err := m.Handler.Write(ctx, b)
	end(err)
	if err != nil {
		return result, err
	}
	m.Handler.LogBatch(ctx, b, result, time.Since(began))
	m.report(ctx, b.Events, result)
	m.noteWitness(b.Events)
	for i := range stored {
		stored[i].frontier = result.Frontiers[stored[i].span.Partition]
	}
	m.commit(ctx, stored)
	return result, nil
}

func (m *member[R]) noteWitness(events []*source.Event[R]) {
	for _, e := range events {
		if e.Outcome == event.Applied {
			m.witness.CompareAndSwap(nil, new(e.Row))
			return
		}
	}
}

func (m *member[R]) commit(ctx context.Context, stored []storedSpan) {
	if m.checkpoints != nil {
		m.checkpoints.add(stored)
		return
	}
	var usedSkips []ledger.Entry
	for _, s := range stored {
		s.claim.Commit(s.span.To)
		usedSkips = append(usedSkips, s.usedSkips...)
	}
	if err := m.State.Record(ctx, usedSkips...); err != nil {
		m.Reporter.Log.WarnContext(ctx, "a skip stays open until its dead letter is resolved", "error", err)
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
