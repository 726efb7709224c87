package jsoncodec

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Object is the top level of an event's value. Its getters find a field in any
// letter case. They return a zero value for a bad one, and Err reports the first.
type Object struct {
	// The platform's events fit in few, which costs no allocation.
	few    [12]member
	n      int
	others []member
	defect *event.Defect
}

type member struct {
	name  []byte
	value jsontext.Value
}

type scanner struct {
	input bytes.Buffer
	jsontext.Decoder
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// ParseObject checks that value is one JSON object in UTF-8, and finds its fields.
func ParseObject(value []byte) Object { return parseObject("the value", value) }

func parseObject(what string, value []byte) Object {
	var o Object
	value = bytes.TrimPrefix(value, []byte("\uFEFF"))
	if !utf8.Valid(value) {
		o.defect = event.Defectf(event.CodeMalformed, "%s is not UTF-8", what)
	} else if err := o.scan(value); err != nil {
		o.defect = event.Defectf(event.CodeMalformed, "%s is not a JSON object: %.200s", what, explain(err))
	}
	return o
}

// Err returns an *event.Defect for the first fault found so far, or nil.
func (o *Object) Err() error {
	if o.defect == nil {
		return nil
	}
	return o.defect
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
		o.add(member{name: name, value: field})
	}
	if _, err := s.ReadToken(); err != nil {
		return err
	}
	if len(bytes.TrimSpace(value[s.InputOffset():])) > 0 {
		return errors.New("more follows its closing brace")
	}
	return nil
}

func (o *Object) add(m member) {
	if o.n == len(o.few) {
		o.others = append(o.others, m)
		return
	}
	o.few[o.n] = m
	o.n++
}

// field returns nil if the field is absent or null.
func (o *Object) field(name string) jsontext.Value {
	if value := o.lookup(name); value.Kind() != 'n' {
		return value
	}
	return nil
}

func (o *Object) lookup(name string) jsontext.Value {
	var found jsontext.Value
	for _, members := range [...][]member{o.few[:o.n], o.others} {
		for _, m := range members {
			if len(m.name) != len(name) || !bytes.EqualFold(m.name, []byte(name)) {
				continue
			}
			if found != nil && !bytes.Equal(found, m.value) {
				o.fail(event.CodeInvalidField, name, "is given twice, with different values")
			}
			found = m.value
		}
	}
	return found
}

func (o *Object) fail(code event.Code, name, problem string) {
	if o.defect == nil {
		o.defect = &event.Defect{Code: code, Reason: name + " " + problem}
	}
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
