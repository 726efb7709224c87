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
type columns[R any] []column

type column struct {
	name  string
	index []int
}

func columnsOf[R any]() columns[R] { return appendColumns(nil, reflect.TypeFor[R](), nil) }

func appendColumns(list []column, row reflect.Type, parent []int) []column {
	if row.Kind() != reflect.Struct {
		return list // clickhouse.NewTable refuses it
	}
	for field := range row.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("ch"), ",")
		index := slices.Concat(parent, field.Index)
		switch {
		case name == "-":
		case field.Anonymous && field.Type.Kind() == reflect.Struct && field.Type != reflect.TypeFor[time.Time]():
			list = appendColumns(list, field.Type, index)
		case field.IsExported():
			list = append(list, column{cmp.Or(name, field.Name), index})
		}
	}
	return list
}

func (cs columns[R]) header() []any {
	header := make([]any, len(cs))
	for i, c := range cs {
		header[i] = strings.ToUpper(c.name)
	}
	return header
}

func (cs columns[R]) entry(row R) (part.Entry, error) {
	object, cells := make(map[string]any, len(cs)), make([]any, len(cs))
	for i, c := range cs {
		value := plain(reflect.ValueOf(row).FieldByIndex(c.index))
		if object[c.name], cells[i] = value, value; value == nil {
			cells[i] = "-"
		}
	}
	text, err := json.Marshal(object, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return part.Entry{JSON: text, Cells: cells}, err
}

// plain returns a field's value in a form that both JSON and a table can show.
func plain(field reflect.Value) any {
	switch field = reflect.Indirect(field); {
	case !field.IsValid():
		return nil
	case field.CanInt():
		return field.Int()
	case field.CanFloat() && (math.IsNaN(field.Float()) || math.IsInf(field.Float(), 0)):
		return fmt.Sprint(field.Float())
	}
	if t, ok := reflect.TypeAssert[time.Time](field); ok {
		return t.UTC().Format(time.RFC3339Nano)
	}
	return field.Interface()
}
