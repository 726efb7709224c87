package app

import (
	"errors"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// item is one message on its way to the store.
type item[R any] struct {
	message *event.Message
	row     R
	meta    event.Metadata
	outcome event.Outcome
	defect  *event.Defect
	// buried says that the broker has acknowledged its dead letter.
	buried bool
	// conflicts counts the transactions that its name refresh has lost.
	conflicts int
}

func (it *item[R]) setAside(defect *event.Defect) { it.outcome, it.defect = event.Dead, defect }

// live reports whether the item is to be offered to the store.
func (it *item[R]) live() bool { return it.outcome != event.Dead && it.outcome != event.Tombstone }

func (s *Stream[R]) decode(messages []event.Message) []*item[R] {
	now := time.Now()
	backing := make([]item[R], len(messages))
	items := make([]*item[R], len(messages))
	for i := range messages {
		it, m := &backing[i], &messages[i]
		items[i], it.message = it, m
		switch {
		case s.kindOf(m.Topic) == "":
			it.setAside(event.Defectf(event.CodeMalformed, "the %s stream does not read topic %q", s.name, m.Topic))
		case m.Value == nil:
			it.outcome = event.Tombstone
		case len(m.Value) > event.MaxValueBytes:
			it.setAside(event.Defectf(event.CodeTooLarge, "the value is %d bytes, over the limit of %d", len(m.Value), event.MaxValueBytes))
		default:
			if err := s.sink.decode(it, event.Horizon(*m, now)); err != nil {
				it.setAside(asDefect(err))
			}
		}
	}
	return items
}

func asDefect(err error) *event.Defect {
	if defect, ok := errors.AsType[*event.Defect](err); ok {
		return defect
	}
	return &event.Defect{Code: event.CodeMalformed, Reason: err.Error()}
}

func liveItems[R any](items []*item[R]) []*item[R] {
	live := make([]*item[R], 0, len(items))
	for _, it := range items {
		if it.live() {
			live = append(live, it)
		}
	}
	return live
}

// tracesOf returns the traces that items came with.
func tracesOf[R any](items []*item[R]) []event.Trace {
	var traces []event.Trace
	for _, it := range items {
		if it.meta.Trace.Parent != "" {
			traces = append(traces, it.meta.Trace)
		}
	}
	return traces
}
