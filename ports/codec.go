package ports

import (
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// HandbookDecoder reads a record of the given kind from a message. Like every
// decoder it is a pure function that is safe for concurrent use, so any error is
// the message's own and makes it a dead letter. Return an *event.Defect to
// choose the code. A panic makes a dead letter too, and its stack is logged. It
// sees no tombstone and no oversized value, and its result is validated afterwards.
type HandbookDecoder func(kind handbook.Kind, m event.Message) (handbook.Record, event.Metadata, error)

// DimensionDecoder reads a dimension's row from a message, on the same terms as
// a HandbookDecoder.
type DimensionDecoder[R dimension.Row] func(m event.Message) (R, event.Metadata, error)

// TableDecoder returns the decoder for a table's columns, or says why there is none.
type TableDecoder[R dimension.Row] func(schema *dimension.Schema) (DimensionDecoder[R], error)

// DeclaredDecoder is the TableDecoder of a declared dimension.
type DeclaredDecoder = TableDecoder[dimension.Record]

// ProjectEncoder writes the payload of project-upserted for the built-in store.
type ProjectEncoder func(p project.Project) ([]byte, error)

// Envelope puts outgoing events in the form that their consumers expect.
type Envelope interface {
	// Wrap is a pure function that is safe for concurrent use. It is given the result of
	// event.Outgoing.Message, and must keep its topic and key. An error or a panic holds
	// back that event's aggregate, and no other.
	Wrap(m event.Message) (event.Message, error)

	// Definition describes the form, by keys beneath "format", or by that key as definition.GoCode.
	Definition() definition.Definition
}
