package migrate

import (
	"errors"
	"strconv"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
)

// A table's comment marks it as ours and gives its format. A later format adds
// repeatable ALTERs to the migration, the last of which raises the number. An adopted table
// keeps its own comment after a semicolon.
const (
	markerPrefix = "pinsync format "
	format       = 1
)

var marker = markerPrefix + strconv.Itoa(format)

// ErrForeign means that a dimension's table lacks the marker, and could be adopted.
var ErrForeign = errors.New("exists but was not made by pinsync: rename or drop it, or use another database")

// formatOf reports false for a table without the marker.
func formatOf(stored catalog.Table) (found int, marked bool) {
	comment, _, _ := strings.Cut(stored.Comment, ";")
	number, marked := strings.CutPrefix(comment, markerPrefix)
	found, err := strconv.Atoi(number)
	return found, marked && err == nil
}

func checkMarker(stored catalog.Table) error {
	found, marked := formatOf(stored)
	switch {
	case !marked:
		return stored.Unfitf("%v", ErrForeign) // Not wrapped, since only a dimension can be adopted.
	case found != format:
		return stored.Unfitf("is in format %d, and this version of pinsync knows only format %d: upgrade pinsync", found, format)
	}
	return nil
}
