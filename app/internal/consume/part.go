package consume

import (
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// part is a run of one partition's events.
type part[R any] struct {
	claim   ports.Claim
	span    event.Span
	events  []*source.Event[R]
	bytes   int
	arrived time.Time
	// deadLettered holds the offsets whose dead letters the broker has acknowledged.
	deadLettered map[int64]bool
}

func newPart[R any](d ports.Delivery, events []*source.Event[R]) *part[R] {
	p := &part[R]{claim: d.Claim, span: d.Span, events: events, deadLettered: map[int64]bool{}}
	for _, m := range d.Messages {
		p.bytes += m.Size()
	}
	return p
}

// split leaves p its first n events and returns the rest.
func (p *part[R]) split(n int) *part[R] {
	at := p.events[n].Message.Offset
	rest := &part[R]{
		claim: p.claim, span: event.Span{Partition: p.span.Partition, From: at, To: p.span.To},
		events: p.events[n:], bytes: p.bytes * (len(p.events) - n) / len(p.events),
		arrived: p.arrived, deadLettered: p.deadLettered,
	}
	p.events, p.span.To, p.bytes = p.events[:n], at, p.bytes-rest.bytes
	return rest
}

// needLetters returns the defective events that have no dead letter yet.
func (p *part[R]) needLetters() []*source.Event[R] {
	var found []*source.Event[R]
	for _, e := range p.events {
		if e.Defect != nil && !p.deadLettered[e.Message.Offset] {
			found = append(found, e)
		}
	}
	return found
}
