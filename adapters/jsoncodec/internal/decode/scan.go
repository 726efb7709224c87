package decode

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// scanner cuts JSON into values that are parts of it, not copies.
type scanner struct {
	input bytes.Buffer
	jsontext.Decoder
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// newScanner returns a scanner that the caller puts back in scanners.
func newScanner(text []byte) *scanner {
	s := scanners.Get().(*scanner) //nolint:forcetypeassert // The pool holds nothing else.
	s.input = *bytes.NewBuffer(text)
	// Repeated names and broken escapes matter only in the fields that are read.
	s.Reset(&s.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return s
}

// justRead returns the n bytes of text, which is what s scans, that s has just read.
func (s *scanner) justRead(text []byte, n int) jsontext.Value {
	end := int(s.InputOffset())
	return text[end-n : end]
}

// parse finds the members of value, or notes why it is not one JSON object in UTF-8.
func (o *Object) parse(subject string, value []byte) {
	value = scalar.TrimBOM(value)
	if !utf8.Valid(value) {
		o.failMalformed(subject, value, "is not UTF-8")
	} else if err := o.scanMembers(value); err != nil {
		o.failMalformed(subject, value, "is not a JSON object: %.200s", explain(err))
	}
}

func (o *Object) scanMembers(object []byte) error {
	s := newScanner(object)
	defer scanners.Put(s)
	first, err := s.ReadToken()
	if err != nil {
		return err
	}
	if first.Kind() != '{' {
		return errors.New("it is " + scalar.Describe(first.Kind()))
	}
	for s.PeekKind() != '}' {
		quotedName, err := s.ReadValue()
		if err != nil {
			return err
		}
		name, _ := scalar.Unquote(s.justRead(object, len(quotedName))) // A name that is not text matches no field.
		value, err := s.ReadValue()
		if err != nil {
			return err
		}
		o.add(Member{Name: name, Value: s.justRead(object, len(value)), initial: jsonpath.Initial(name)})
	}
	if _, err := s.ReadToken(); err != nil {
		return err
	}
	if len(bytes.TrimSpace(object[s.InputOffset():])) > 0 {
		return errors.New("more follows its closing brace")
	}
	return nil
}

// scanElements takes an array of an event that was scanned whole, so its syntax is sound.
func scanElements(array jsontext.Value) (elements []jsontext.Value) {
	s := newScanner(array)
	defer scanners.Put(s)
	_, err := s.ReadToken()
	for err == nil && s.PeekKind() != ']' {
		var element jsontext.Value
		element, err = s.ReadValue()
		elements = append(elements, s.justRead(array, len(element)))
	}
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

func explain(err error) string {
	if errors.Is(err, io.EOF) {
		return "it is empty"
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		// Without the pointer, which may be thousands of levels long.
		err = &jsontext.SyntacticError{ByteOffset: syntax.ByteOffset, Err: syntax.Err}
	}
	return err.Error()
}
