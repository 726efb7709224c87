package audit

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Value is what a field holds, as JSON. It is empty for a column that is left to a default which
// only the store can compute.
type Value string

// ValueOf returns v as JSON. What JSON cannot hold, such as NaN, becomes a string.
func ValueOf(v any) Value {
	switch v := v.(type) {
	case []any:
		items := make([]json.RawMessage, len(v))
		for i, item := range v {
			items[i] = json.RawMessage(ValueOf(item))
		}
		return ValueOf(items)
	case map[any]any:
		members := make(map[string]json.RawMessage, len(v))
		for key, member := range v {
			members[fmt.Sprint(key)] = json.RawMessage(ValueOf(member))
		}
		return ValueOf(members)
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return ValueOf(fmt.Sprint(v))
	}
	return Value(strings.TrimSuffix(text.String(), "\n"))
}

// Field is a part of a row's content, which is all but its key, its version and its time.
type Field struct {
	Name  string
	Value Value
}

// Change is a field that has two values.
type Change struct {
	Field    string
	From, To Value
}

// Diff returns the changes that turn one row into another. With no row before, those are the
// fields that have a value.
func Diff(before, after []Field) []Change {
	var changes []Change
	for _, field := range after {
		change := Change{Field: field.Name, To: field.Value}
		if i := slices.IndexFunc(before, func(f Field) bool { return f.Name == field.Name }); i >= 0 {
			change.From = before[i].Value
		} else if field.Value == "null" {
			continue
		}
		if change.From != change.To {
			changes = append(changes, change)
		}
	}
	return changes
}

// Difference is how a row differs from the event that it should hold.
type Difference struct {
	// Row names it, as in "city 7".
	Row   string
	Event event.Origin
	// Changes lead from the row to the event.
	Changes []Change
}
