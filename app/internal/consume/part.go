package consume

import (
	"maps"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// part is a run of one partition's events. While it waits out a failure it holds none of
// them, and they are fetched again for its next attempt.
type part[R any] struct {
	claim ports.Claim
	span  event.Span
	// offsets has that of each event, and bytes is their size, whether or not they are held.
	offsets []int64
	bytes   int
	arrived time.Time

	messages []event.Message
	events   []*source.Event[R]
	// columns is the source.Source.Columns that events were decoded for.
	columns string

	// deadLettered has the defects whose letters the broker has acknowledged, and awaitingLetter
	// the others that the events had when they were let go.
	deadLettered, awaitingLetter defects
}

type defects map[event.Origin]*event.Defect

func newPart[R any](d ports.Delivery, src source.Source[R]) *part[R] {
	p := &part[R]{claim: d.Claim, span: d.Span, deadLettered: defects{}, awaitingLetter: defects{}, columns: src.Columns}
	p.hold(d.Messages)
	p.decode(src)
	return p
}

// hold gives p its messages, which have yet to be decoded.
func (p *part[R]) hold(messages []event.Message) {
	p.messages = messages
	p.offsets = make([]int64, len(messages))
	p.bytes = 0
	for i, m := range messages {
		p.offsets[i] = m.Offset
		p.bytes += m.Size()
	}
}

// held reports whether p has its messages.
func (p *part[R]) held() bool { return len(p.messages) == len(p.offsets) }

// decode makes the events anew. They keep their defects, except those that came of other
// columns and have no letter yet.
func (p *part[R]) decode(src source.Source[R]) {
	if p.columns != src.Columns {
		p.awaitingLetter = defects{}
		p.columns = src.Columns
	}
	p.events = src.Decode(p.messages)
	for _, known := range []defects{p.awaitingLetter, p.deadLettered} {
		if len(known) == 0 {
			continue
		}
		for _, e := range p.events {
			if defect := known[e.Message.Origin()]; defect != nil {
				e.Defect = defect
			}
		}
	}
}

// letGo frees the events.
func (p *part[R]) letGo() {
	for _, e := range p.needLetters() {
		p.awaitingLetter[e.Message.Origin()] = e.Defect
	}
	p.messages = nil
	p.events = nil
}

// absorb appends the next part of the partition, if both were let go and are small. They
// are then fetched together.
func (p *part[R]) absorb(next *part[R]) bool {
	follows := next.span.From == p.span.To && !next.span.Rewritten && next.columns == p.columns
	if !follows || p.messages != nil || next.messages != nil || p.bytes+next.bytes > batch.MaxBytes/2 {
		return false
	}
	p.span.To = next.span.To
	p.offsets = append(p.offsets, next.offsets...)
	p.bytes += next.bytes
	maps.Copy(p.deadLettered, next.deadLettered)
	maps.Copy(p.awaitingLetter, next.awaitingLetter)
	return true
}

// split leaves p its first n events and returns the rest.
func (p *part[R]) split(n int) *part[R] {
	rest := *p
	rest.span = event.Span{Partition: p.span.Partition, From: p.offsets[n], To: p.span.To}
	rest.offsets = p.offsets[n:]
	rest.bytes = p.bytes * len(rest.offsets) / len(p.offsets)
	if p.held() {
		rest.messages = p.messages[n:]
		rest.events = p.events[n:]
		p.messages = p.messages[:n]
		p.events = p.events[:n]
	}
	p.span.To = rest.span.From
	p.offsets = p.offsets[:n:n]
	p.bytes -= rest.bytes
	return &rest
}

// needLetters returns the defective events that have no dead letter yet.
func (p *part[R]) needLetters() []*source.Event[R] {
	var found []*source.Event[R]
	for _, e := range p.events {
		if e.Defect != nil && p.deadLettered[e.Message.Origin()] == nil {
			found = append(found, e)
		}
	}
	return found
}
