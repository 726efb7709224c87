package configfile

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/token"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/ports"
)

// Key is the names that lead from the top of the file to a section or a value.
type Key []string

// The keys that are not a dimension's.
var (
	HandbookKey = Key{ports.StreamHandbook}
	OutboxKey   = Key{ports.StreamOutbox}
	ProjectsKey = HandbookKey.child("projects")

	sharedFormatKey = Key{"format"}
)

// DimensionKey returns the key of the named dimension's section.
func DimensionKey(name string) Key { return Key{"dimensions", name} }

// dimension returns the name in a DimensionKey.
func (k Key) dimension() (name string, ok bool) {
	if len(k) != 2 {
		return "", false
	}
	return k[1], true
}

func (k Key) child(names ...string) Key { return slices.Concat(k, names) }

// Equal reports whether both are the same key.
func (k Key) Equal(other Key) bool { return slices.Equal(k, other) }

func (k Key) String() string { return fmt.Sprintf("%.200s", strings.Join(k, ".")) }

// entry is a key or a list item where the file spells it out. What an alias brings has none.
type entry struct {
	key         Key
	name, value *token.Token
	empty       bool
}

func (f *File) indexOf(key Key) int {
	return slices.IndexFunc(f.entries, func(e entry) bool { return e.key.Equal(key) })
}

func (f *File) has(key Key) bool { return f.indexOf(key) >= 0 }

// Errorf returns a mistake at key. Its line is that of the key, or of the nearest one
// above it that the file spells out.
func (f *File) Errorf(key Key, format string, args ...any) error {
	for above := key; len(above) > 0; above = above[:len(above)-1] {
		if i := f.indexOf(above); i >= 0 {
			return f.errorAt(f.entries[i].name.Position.Line, key, format, args...)
		}
	}
	return fmt.Errorf("%s: %w", key, fmt.Errorf(format, args...)) // the host's Go code set it
}

// Locate returns err as a mistake at key or, for a codec's *jsoncodec.SettingError, beneath it.
func (f *File) Locate(key Key, err error) error {
	if bad, ok := errors.AsType[*jsoncodec.SettingError](err); ok {
		return f.Errorf(key.child(bad.Key...), "%s", bad.Reason)
	}
	return f.Errorf(key, "%w", err)
}

func (f *File) errorAt(line int, key Key, format string, args ...any) error {
	reason := fmt.Errorf(format, args...)
	if len(key) == 0 {
		return fmt.Errorf("%s:%d: %w", f.Name, line, reason)
	}
	return fmt.Errorf("%s:%d: %s: %w", f.Name, line, key, reason)
}

func (f *File) unknownKey(key Key, known []string) error {
	return f.Errorf(key, "unknown key; the keys here are %s", strings.Join(known, ", "))
}

// explain words the decoder's error by the file's keys, in place of Go's types.
func (f *File) explain(err error) error {
	bad, ok := errors.AsType[yaml.Error](err)
	if !ok || bad.GetToken() == nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	at := bad.GetToken()
	i := slices.IndexFunc(f.entries, func(e entry) bool { return e.name == at || e.value == at })
	if i < 0 {
		return f.errorAt(at.Position.Line, nil, "%s", bad.GetMessage())
	}
	key := f.entries[i].key
	if _, unknown := errors.AsType[*yaml.UnknownFieldError](err); !unknown {
		return f.Errorf(key, "%s", takes(typeAt(key)))
	}
	if typeAt(key) != nil {
		return f.Errorf(key, "an alias takes this key to a place that has no such key")
	}
	return f.unknownKey(key, keysOf(typeAt(key[:len(key)-1])))
}

// checkValues refuses a key that takes a value and has none, which the decoder passes over.
func (f *File) checkValues() error {
	for _, e := range f.entries {
		if t := typeAt(e.key); e.empty && t != nil && !isSection(t) {
			return f.Errorf(e.key, "%s", takes(t))
		}
	}
	return nil
}

func isSection(t reflect.Type) bool {
	return t.Kind() == reflect.Map || t.Kind() == reflect.Struct && t != reflect.TypeFor[Projects]()
}

// takes says how to write a value of type t, which may be nil.
func takes(t reflect.Type) string {
	switch {
	case t == nil || isSection(t):
		return "it takes keys, as in `key: value`, and no list or bare value"
	case t == reflect.TypeFor[Projects]():
		return "it takes `none`, `built-in`, or the keys table and columns"
	case t.Kind() == reflect.Slice:
		return "it takes a list, as in [a, b]"
	}
	return "it takes one value"
}

// typeAt returns the type that a Document has at key, or nil if it has no such key.
func typeAt(key Key) reflect.Type {
	t := reflect.TypeFor[Document]()
	for _, name := range key {
		switch t.Kind() {
		case reflect.Map, reflect.Slice:
			t = t.Elem()
		case reflect.Struct:
			fields := slices.Collect(t.Fields())
			i := slices.IndexFunc(fields, func(field reflect.StructField) bool { return keyOf(field) == name })
			if i < 0 || name == "" {
				return nil
			}
			t = fields[i].Type
		default:
			return nil
		}
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
	}
	return t
}

// keysOf returns the keys of a struct, and none for another type or nil.
func keysOf(t reflect.Type) []string {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	var keys []string
	for field := range t.Fields() {
		if key := keyOf(field); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// keyOf is empty for a field that the file does not hold.
func keyOf(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
	return strings.TrimPrefix(key, "-")
}
