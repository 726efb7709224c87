package source

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Event is a decoded message. With a Defect, Row and Meta hold what could be read.
type Event[R any] struct {
	Message *event.Message
	Row     R
	Meta    event.Metadata
	Defect  *event.Defect
	// Overruled says that a rebuild has put a later event above this one.
	Overruled bool
}

// Storable reports whether e has a row to offer to the store.
func (e *Event[R]) Storable() bool { return e.Defect == nil && !e.Overruled && e.Message.Value != nil }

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

// Decoder reads m into row and validates it. For the horizon, see event.Horizon.
type Decoder[R any] func(m event.Message, row *R, horizon time.Time) (event.Metadata, error)

// Source is a stream whose rows are of type R.
type Source[R any] struct {
	Stream
	Log     ports.Log
	Decoder Decoder[R]
	// Prepare, unless it is nil, must succeed before Decode is called.
	Prepare func(context.Context) error
}

// Ready returns nil once messages can be decoded.
func (s Source[R]) Ready(ctx context.Context) error {
	if s.Prepare == nil {
		return nil
	}
	return s.Prepare(ctx)
}

// Decode returns an event for each message.
func (s Source[R]) Decode(messages []event.Message) []*Event[R] {
	now := time.Now()
	backing := make([]Event[R], len(messages))
	events := make([]*Event[R], len(messages))
	for i := range messages {
		e, m := &backing[i], &messages[i]
		events[i], e.Message = e, m
		switch {
		case s.KindOf(m.Topic) == "":
			e.Defect = event.Defectf(event.CodeMalformed, "the %s stream does not read topic %q", s.Name, m.Topic)
		case m.Value == nil: // a tombstone
		case len(m.Value) > event.MaxValueBytes:
			e.Defect = event.Defectf(event.CodeTooLarge, "the value is %d bytes, over the limit of %d", len(m.Value), event.MaxValueBytes)
		default:
			var err error
			if e.Meta, err = s.Decoder(*m, &e.Row, event.Horizon(*m, now)); err != nil {
				e.Defect = asDefect(err)
			}
		}
	}
	return events
}

func asDefect(err error) *event.Defect {
	if defect, ok := errors.AsType[*event.Defect](err); ok {
		return defect
	}
	return &event.Defect{Code: event.CodeMalformed, Reason: err.Error()}
}
