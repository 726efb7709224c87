package clickhouse

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// A table's comment marks it as ours and gives its format. A later format adds
// repeatable ALTERs to migrate, the last of which raises the number. An adopted table
// keeps its own comment after a semicolon.
const (
	markerPrefix = "pinsync format "
	format       = 1
)

var (
	marker = markerPrefix + strconv.Itoa(format)

	errForeign = errors.New("exists but was not made by pinsync: rename or drop it, or use another database")
)

// definition is a table that we make.
type definition struct {
	name, ddl string
	// fits says what is wrong with the stored table, in words that follow its name.
	fits func(storedTable) error
}

// sharedTables are those that a database's dimensions have in common.
func sharedTables() []definition {
	return []definition{
		{positionsTable, positionsDDL, holds[positionRow](positionsKey)},
		{ledgerTable, ledgerDDL, holds[ledgerRow](ledgerKey)},
	}
}

func holds[T any](sortingKey string) func(storedTable) error {
	return func(stored storedTable) error {
		if _, err := layoutOf(reflect.TypeFor[T]()).bind(stored); err != nil {
			return err
		}
		return stored.checkEngine("", sortingKey)
	}
}

// check says why a stored table is not the one that d makes.
func (d definition) check(stored storedTable) error {
	if !stored.exists() {
		return tableError(d.name, errHidden)
	}
	if err := checkMarker(stored.Comment); err != nil {
		return tableError(d.name, err)
	}
	return tableError(d.name, d.fits(stored))
}

func checkMarker(comment string) error {
	comment, _, _ = strings.Cut(comment, ";")
	number, marked := strings.CutPrefix(comment, markerPrefix)
	found, err := strconv.Atoi(number)
	switch {
	case !marked || err != nil:
		return errForeign
	case found != format:
		return fmt.Errorf("is in format %d, and this version of pinsync knows only format %d: upgrade pinsync", found, format)
	}
	return nil
}

// tableError puts a table's name before err, which may be nil.
func tableError(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("table %s %w", name, err)
}
