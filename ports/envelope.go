package ports

import "github.com/pin-chessboard/pinsync/domain/event"

// Envelope puts outgoing events in the form that their consumers expect.
type Envelope interface {
	// Wrap is a pure function that is safe for concurrent use. It is given the result of
	// event.Outgoing.Message, and must keep its topic and key. An error holds back
	// that event's aggregate, and no other.
	Wrap(m event.Message) (event.Message, error)
}
