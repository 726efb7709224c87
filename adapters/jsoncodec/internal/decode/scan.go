package decode

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode"

	"github.com/go-faster/jx"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/segmentio/asm/utf8"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// usualMembers spares most objects the growing of their list.
const usualMembers = 12

var errTrailing = errors.New("more follows its closing brace")

// parse finds the members of value, or notes why it is not one JSON object in UTF-8.
func (o *Object) parse(subject string, value []byte) {
	value = scalar.TrimBOM(value)
	if !utf8.Valid(value) {
		o.failMalformed(subject, value, "is not UTF-8")
	} else if err := o.scanMembers(value); err != nil {
		o.failMalformed(subject, value, "is not a JSON object: %.200s", explain(value))
	}
}

// scanMembers checks all of object's syntax in one pass. Its members are parts of it, not copies.
// Repeated names and lone surrogates matter only in the fields that are read.
func (o *Object) scanMembers(object []byte) error {
	defer o.members.index()
	o.members.list = slices.Grow(o.members.list, usualMembers)
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	d.ResetBytes(bytes.TrimRightFunc(object, unicode.IsSpace))
	err := d.ObjBytes(func(d *jx.Decoder, name []byte) error {
		value, err := d.Raw()
		if err == nil {
			o.members.list = append(o.members.list, Member{Name: name, Value: jsontext.Value(value)})
		}
		return err
	})
	if err == nil && d.Skip() != io.EOF { //nolint:errorlint // A wrapped one is from within a value.
		return errTrailing
	}
	return err
}

// scanElements takes an array of an event that was scanned whole, so its syntax is sound.
func scanElements(array jsontext.Value) (elements []jsontext.Value) {
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	d.ResetBytes(array)
	_ = d.Arr(func(d *jx.Decoder) error {
		element, err := d.Raw()
		elements = append(elements, bytes.TrimSpace(element))
		return err
	})
	return elements
}

// failMalformed names what value looks like if that is plain, and else gives the problem.
func (o *Object) failMalformed(subject string, value []byte, problem string, args ...any) {
	const code = event.CodeMalformed
	text := bytes.TrimRight(value, "\x00")
	switch {
	case LooksFramed(value):
		o.fail(code, subject, "is not JSON: it looks like Schema Registry framing, a zero byte and a schema id; `framing: schema-registry` would read it")
	case bytes.HasPrefix(value, []byte{0x1f, 0x8b}):
		o.fail(code, subject, "is not JSON: it looks like gzip; the producer should leave compression to Kafka")
	case len(text) < len(value) && jsontext.Value(text).IsValid():
		o.fail(code, subject, "has %d NUL bytes after its JSON, as when a producer sends all of a buffer", len(value)-len(text))
	default:
		o.fail(code, subject, problem, args...)
	}
}

// LooksFramed reports whether value is an event behind the SchemaRegistry framing.
func LooksFramed(value []byte) bool {
	if len(value) <= framingBytes || value[0] != 0 {
		return false
	}
	kind := jsontext.Value(scalar.TrimBOM(value[framingBytes:])).Kind()
	return kind == '{' || kind == '"'
}

// explain says what is wrong with a value that scanMembers has refused. That reads about twice as
// fast as jsontext, but its errors name no place.
func explain(value []byte) string {
	d := jsontext.NewDecoder(bytes.NewReader(value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	first, err := d.ReadToken()
	if err == nil && first.Kind() != '{' {
		return "it is " + scalar.Describe(first.Kind())
	}
	for err == nil && d.StackDepth() > 0 {
		_, err = d.ReadToken()
	}
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case err == nil:
		return errTrailing.Error()
	case isSyntax: // Without the pointer, which may be thousands of levels long.
		return (&jsontext.SyntacticError{ByteOffset: syntax.ByteOffset, Err: syntax.Err}).Error()
	case errors.Is(err, io.EOF):
		return "it is empty"
	default:
		return err.Error()
	}
}
