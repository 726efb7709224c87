package migrate

import (
	"errors"
	"fmt"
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

// ErrForeign means that a table lacks the marker.
var ErrForeign = errors.New("exists but was not made by pinsync: rename or drop it, or use another database")

func checkMarker(stored catalog.Table) error {
	comment, _, _ := strings.Cut(stored.Comment, ";")
	number, marked := strings.CutPrefix(comment, markerPrefix)
	found, err := strconv.Atoi(number)
	switch {
	case !marked || err != nil:
		return fmt.Errorf("table %s %w", stored.Name, ErrForeign)
	case found != format:
		return stored.Unfitf("is in format %d, and this version of pinsync knows only format %d: upgrade pinsync", found, format)
	}
	return nil
}
