package consume

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/observe"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// fail puts a failed batch back, and reports where it is in the log.
func (m *member[R]) fail(ctx context.Context, q *queue[R], a attempt[R]) {
	concerned := a.parts
	wholeStore := !m.storeUp.Load() || errors.Is(a.err, ports.ErrUnavailable) || errors.Is(a.err, ports.ErrNotMigrated)
	f := failure{lockWait: errors.Is(a.err, ports.ErrLockWait), ownFault: !wholeStore}
	if errors.Is(a.err, errDeadLetterWrite) {
		concerned = slices.DeleteFunc(slices.Clone(a.parts), func(p *part[R]) bool { return len(p.needLetters()) == 0 })
		f = failure{}
	}
	wait := q.failed(a.parts, concerned, f, time.Now())

	var (
		spans  []event.Span
		events []*source.Event[R]
	)
	for _, p := range concerned {
		spans, events = append(spans, p.span), append(events, p.events...)
	}
	attrs := []any{"offsets", observe.Spans(spans)}
	if len(events) == 1 && !f.lockWait && q.suspected(concerned[0].claim) {
		attrs = append(attrs, "hint", fmt.Sprintf("if the error is about this event alone, `pinsync skip %s %s` sets it aside",
			m.Source.Name, events[0].Message.Origin()))
	}
	m.Reporter.Retrying(ctx, a.err, wait, attrs...)
}
