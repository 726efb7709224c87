package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
)

// OpenEnum is a column of text in which a view shows Unknown for any value that is not Known.
// Its names must pass sqltext.IsIdentifier.
type OpenEnum struct {
	Column  string
	Known   []string
	Unknown string
}

// show returns the view's expression for a column's stored value.
func (e OpenEnum) show(column, value string) string {
	if column != e.Column {
		return value
	}
	known := make([]string, len(e.Known))
	for i, name := range e.Known {
		known[i] = sqltext.Name(name)
	}
	text := "toString(" + value + ")"
	return fmt.Sprintf("if(%s IN (%s), %[1]s, %[3]s)", text, strings.Join(known, ", "), sqltext.Name(e.Unknown))
}

// retype gives a table's columns the types that they have in its view.
func (e OpenEnum) retype(columns []catalog.Column) []catalog.Column {
	if i := slices.IndexFunc(columns, func(c catalog.Column) bool { return c.Name == e.Column }); i >= 0 {
		columns[i].Type = "String"
	}
	return columns
}

// note ends the view's comment, since its columns do not tell what it shows.
func (e OpenEnum) note() string {
	if e.Column == "" {
		return ""
	}
	return fmt.Sprintf("; a %s other than %s reads as %s", e.Column, strings.Join(e.Known, ", "), e.Unknown)
}
