package declared

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// maxDocumentDepth bounds a JSON column's value, for each level of which the server may make a type.
const maxDocumentDepth = 32

// appendDocument adds the cell of a JSON column, which is the text that the server is to parse.
func (w *cellWriter) appendDocument(dst []byte, name string, t *column.Type, value jsontext.Value) []byte {
	if value.Kind() != '{' {
		w.FailType(name, t.Want(), value)
		return dst
	}
	// Unlike the scan of the event, this refuses a repeated name and a broken escape.
	tokens := jsontext.NewDecoder(bytes.NewBuffer(value))
	for {
		_, err := tokens.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			dst, _ = t.AppendText(dst, string(value))
			return dst
		case err != nil:
			w.Failf(event.CodeInvalidField, name, "must be JSON that a column can hold: %.200s", err.Error())
			return dst
		case tokens.StackDepth() > maxDocumentDepth:
			w.Failf(event.CodeInvalidField, name, "must be nested at most %d deep", maxDocumentDepth)
			return dst
		}
	}
}
