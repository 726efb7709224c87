package source

import (
	"context"
	"errors"
	"iter"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Event is a decoded message. With a Defect, Row and Meta hold what could be read.
type Event[R any] struct {
	Message *event.Message
	Row     R
	Meta    event.Metadata
	Defect  *event.Defect
	// Barred says that the ledger keeps it out of the copy.
	Barred bool
	// At, unless it is zero, is the time that a repair gives the row in place of its own.
	At time.Time
	// Recent says of a repair that its event came after the damage was found.
	Recent bool
	// Outcome is set once the event's batch is settled.
	Outcome event.Outcome
}

// Storable reports whether e has a row to offer to the store.
func (e *Event[R]) Storable() bool { return e.Defect == nil && !e.Barred && e.Message.Value != nil }

// Defects yields the index and the defect of each of events that has one.
func Defects[R any](events []*Event[R]) iter.Seq2[int, *event.Defect] {
	return func(yield func(int, *event.Defect) bool) {
		for i, e := range events {
			if e.Defect != nil && !yield(i, e.Defect) {
				return
			}
		}
	}
}

// Outcomes yields the index and the outcome of each of events.
func Outcomes[R any](events []*Event[R]) iter.Seq2[int, event.Outcome] {
	return func(yield func(int, event.Outcome) bool) {
		for i, e := range events {
			if !yield(i, e.Outcome) {
				return
			}
		}
	}
}

// StoredForms returns the row of each storable event as asStored leaves it, and nil for the other events.
func StoredForms[R any](ctx context.Context, events []*Event[R], asStored func(context.Context, []*R) error) ([]*R, error) {
	rows := make([]*R, 0, len(events))
	for _, e := range events {
		if e.Storable() {
			rows = append(rows, &e.Row)
		}
	}
	if err := asStored(ctx, rows); err != nil {
		return nil, err
	}
	forms := make([]*R, len(events))
	for i, e := range events {
		if e.Storable() {
			forms[i] = rows[0]
			rows = rows[1:]
		}
	}
	return forms, nil
}

// Decoder reads m into row and validates it. For the horizon, see event.Horizon.
type Decoder[R any] func(m event.Message, row *R, horizon time.Time) (event.Metadata, error)

// Source is a stream whose messages can be decoded, into rows of type R.
type Source[R any] struct {
	Stream
	Decoder Decoder[R]
	// Columns identifies the table's columns that Decoder was made for.
	Columns string
}

// minRun is the fewest messages that are worth a goroutine.
const minRun = 500

// Decode returns an event for each message. It uses every core, since one would set the pace of a backlog.
func (s Source[R]) Decode(messages []event.Message) []*Event[R] {
	now := time.Now()
	backing := make([]Event[R], len(messages))
	events := make([]*Event[R], len(messages))
	decodeRun := func(from, to int) {
		for i := from; i < to; i++ {
			e := &backing[i]
			e.Message = &messages[i]
			e.Defect = s.decode(e, now)
			events[i] = e
		}
	}
	var others sync.WaitGroup
	runs := max(1, min(runtime.GOMAXPROCS(0), len(messages)/minRun))
	for run := 1; run < runs; run++ {
		others.Go(func() { decodeRun(run*len(messages)/runs, (run+1)*len(messages)/runs) })
	}
	decodeRun(0, len(messages)/runs)
	others.Wait()
	return events
}

func (s Source[R]) decode(e *Event[R], now time.Time) (defect *event.Defect) {
	defer func() {
		// The same event would come again at every start.
		if cause := recover(); cause != nil {
			e.Row = *new(R) // It may be the row's own methods that panic.
			defect = event.Defectf(event.CodeDecoderPanic, "the decoder panicked: %v", cause)
			defect.Stack = string(debug.Stack())
		}
	}()
	m := e.Message
	switch {
	case s.KindOf(m.Topic) == "":
		return event.Defectf(event.CodeMalformed, "the %s stream does not read topic %q", s.Name, m.Topic)
	case m.Value == nil: // a tombstone
		return nil
	case len(m.Value) > event.MaxValueBytes:
		return event.Defectf(event.CodeTooLarge, "the value is %d bytes, over the limit of %d", len(m.Value), event.MaxValueBytes)
	}
	var err error
	e.Meta, err = s.Decoder(*m, &e.Row, event.Horizon(*m, now))
	if err == nil {
		return nil
	}
	if defect, ok := errors.AsType[*event.Defect](err); ok {
		return defect
	}
	return &event.Defect{Code: event.CodeMalformed, Reason: err.Error()}
}
