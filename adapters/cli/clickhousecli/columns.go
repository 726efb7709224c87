package clickhousecli

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
)

// columns shows a host's row under the names that its fields have in the table.
type columns[R any] []field

type field struct {
	name  string
	index []int
}

func columnsOf[R any]() columns[R] { return appendColumns(nil, reflect.TypeFor[R](), nil) }

func appendColumns(list []field, row reflect.Type, parent []int) []field {
	if row.Kind() != reflect.Struct {
		return list // clickhouse.NewTable refuses it
	}
	for f := range row.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("ch"), ",")
		index := slices.Concat(parent, f.Index)
		switch {
		case name == "-":
		case f.Anonymous && f.Type.Kind() == reflect.Struct && f.Type != reflect.TypeFor[time.Time]():
			list = appendColumns(list, f.Type, index)
		case f.IsExported():
			list = append(list, field{cmp.Or(name, f.Name), index})
		}
	}
	return list
}

func (cs columns[R]) names() []string {
	names := make([]string, len(cs))
	for i, c := range cs {
		names[i] = c.name
	}
	return names
}

func (cs columns[R]) header() []any { return headerOf(cs.names()) }

func (cs columns[R]) entry(row R) (part.Entry, error) {
	values := make([]any, len(cs))
	for i, c := range cs {
		values[i] = reflect.ValueOf(row).FieldByIndex(c.index).Interface()
	}
	return entryOf(cs.names(), values)
}

func headerOf(names []string) []any {
	header := make([]any, len(names))
	for i, name := range names {
		header[i] = strings.ToUpper(name)
	}
	return header
}

func entryOf(names []string, values []any) (part.Entry, error) {
	object := make(map[string]any, len(names))
	cells := make([]any, len(names))
	for i, name := range names {
		value := plain(reflect.ValueOf(values[i]))
		object[name] = value
		switch value.(type) {
		case nil:
			cells[i] = "-"
		case []any, map[string]any:
			text, err := json.Marshal(value, asStored)
			if err != nil {
				return part.Entry{}, err
			}
			cells[i] = string(text)
		default:
			cells[i] = value
		}
	}
	text, err := json.Marshal(object, asStored)
	return part.Entry{JSON: text, Cells: cells}, err
}

var asStored = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// plain returns a value in a form that both JSON and a table can show.
func plain(v reflect.Value) any {
	switch {
	case !v.IsValid():
		return nil
	case v.Kind() == reflect.Pointer, v.Kind() == reflect.Interface:
		return plain(v.Elem())
	case v.Kind() == reflect.Slice:
		list := make([]any, v.Len())
		for i := range list {
			list[i] = plain(v.Index(i))
		}
		return list
	case v.Kind() == reflect.Map:
		entries := make(map[string]any, v.Len())
		for key, value := range v.Seq2() {
			entries[fmt.Sprint(plain(key))] = plain(value)
		}
		return entries
	case v.CanInt():
		return v.Int()
	case v.CanFloat() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)):
		return fmt.Sprint(v.Float())
	}
	if t, ok := reflect.TypeAssert[time.Time](v); ok {
		return t.UTC().Format(time.RFC3339Nano)
	}
	return v.Interface()
}
