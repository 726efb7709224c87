package jsoncodec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/domain/event"
)

const framingBytes = 5

var byteOrderMark = []byte("\uFEFF")

type scanner struct {
	input bytes.Buffer
	jsontext.Decoder
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// parse finds the members of value, or notes why it is not one JSON object in UTF-8.
func (o *Object) parse(what string, value []byte) {
	value = bytes.TrimPrefix(value, byteOrderMark)
	var problem string
	if !utf8.Valid(value) {
		problem = "is not UTF-8"
	} else if err := o.scan(value); err != nil {
		problem = fmt.Sprintf("is not a JSON object: %.200s", explain(err))
	}
	if problem != "" {
		o.failWith(event.CodeMalformed, what+" "+cmp.Or(knownCause(value), problem))
	}
}

// knownCause names what a value that does not parse looks like, if that is plain.
func knownCause(value []byte) string {
	text := bytes.TrimRight(value, "\x00")
	switch {
	case isFramed(value):
		return "is not JSON: it looks like Schema Registry framing, a zero byte and a schema id; `framing: schema-registry` would read it"
	case bytes.HasPrefix(value, []byte{0x1f, 0x8b}):
		return "is not JSON: it looks like gzip; the producer should leave compression to Kafka"
	case len(text) < len(value) && jsontext.Value(text).IsValid():
		return fmt.Sprintf("has %d NUL bytes after its JSON, as when a producer sends all of a buffer", len(value)-len(text))
	}
	return ""
}

func isFramed(value []byte) bool {
	if len(value) <= framingBytes || value[0] != 0 {
		return false
	}
	kind := jsontext.Value(bytes.TrimPrefix(value[framingBytes:], byteOrderMark)).Kind()
	return kind == '{' || kind == '"'
}

func (o *Object) scan(value []byte) error {
	s := scanners.Get().(*scanner) //nolint:forcetypeassert // The pool holds nothing else.
	defer scanners.Put(s)
	s.input = *bytes.NewBuffer(value)
	// Repeated names and broken escapes matter only in the fields that are read.
	s.Reset(&s.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	next := func() (jsontext.Value, error) {
		v, err := s.ReadValue()
		end := int(s.InputOffset())
		return value[end-len(v) : end], err
	}

	if first, err := s.ReadToken(); err != nil {
		return err
	} else if first.Kind() != '{' {
		return errors.New("it is " + describe(first.Kind()))
	}
	for s.PeekKind() != '}' {
		name, err := next()
		if err != nil {
			return err
		}
		field, err := next()
		if err != nil {
			return err
		}
		name, _ = unquote(name) // a name that is not text matches no field
		o.add(member{name: name, value: field, initial: initialOf(name)})
	}
	if _, err := s.ReadToken(); err != nil {
		return err
	}
	if len(bytes.TrimSpace(value[s.InputOffset():])) > 0 {
		return errors.New("more follows its closing brace")
	}
	return nil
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

func describe(kind jsontext.Kind) string {
	switch kind {
	case 'n':
		return "null"
	case 't', 'f':
		return "a boolean"
	case '"':
		return "a string"
	case '0':
		return "a number"
	case '[':
		return "an array"
	default:
		return "an object"
	}
}
