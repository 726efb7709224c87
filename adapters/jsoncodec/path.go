package jsoncodec

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// path is the names that lead to a value. That of the root is empty, but not nil.
type path []string

func parsePath(text string) (path, error) {
	names := strings.Split(text, ".")
	if names[0] != "$" || slices.ContainsFunc(names, func(name string) bool { return !isPathName(name) }) {
		return nil, fmt.Errorf("%q is not a path: write $ and names joined by dots, as in $.message.id; there are no filters or indexes", text)
	}
	return names[1:], nil
}

func parseFieldPath(text string) (path, error) {
	p, err := parsePath(text)
	if err == nil && len(p) == 0 {
		err = errors.New("it needs a name after $")
	}
	return p, err
}

func isPathName(name string) bool {
	return fold(name) != "" && name == strings.TrimSpace(name) && !strings.ContainsAny(name, ".[]*")
}

func (p path) String() string { return strings.Join(slices.Concat([]string{"$"}, p), ".") }

// within reports whether p is parent or lies beneath it.
func (p path) within(parent path) bool {
	return len(p) >= len(parent) && slices.EqualFunc(p[:len(parent)], parent, func(a, b string) bool { return fold(a) == fold(b) })
}

// fold returns the form that all spellings of a name share.
func fold(name string) string { return strings.ToLower(string(withoutSeparators([]byte(name)))) }

func isSeparator(c byte) bool { return c == '_' || c == '-' }

// withoutSeparators copies name only if it has any.
func withoutSeparators(name []byte) []byte {
	if !slices.ContainsFunc(name, isSeparator) {
		return name
	}
	return slices.DeleteFunc(bytes.Clone(name), isSeparator)
}

// at returns the value at p, or nil if it or one of its parents is absent.
func (o *Object) at(p path) jsontext.Value {
	value := o.lookup(p[0])
	if len(p) == 1 || value == nil || value.Kind() == 'n' {
		return value
	}
	if value.Kind() != '{' {
		o.fail(event.CodeWrongType, p[0], "must be an object, not "+describe(value.Kind()))
		return nil
	}
	var inner Object
	inner.parse(p[0], value)
	if value = inner.at(p[1:]); inner.defect != nil {
		o.failWith(inner.defect.Code, p[0]+"."+inner.defect.Reason)
	}
	return value
}
