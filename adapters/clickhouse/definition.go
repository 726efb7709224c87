package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A table's comment marks it as ours and gives its format. A later format adds
// repeatable ALTERs to migrateTable, the last of which raises the number.
const (
	markerPrefix = "pinsync format "
	format       = 1
)

// definition is a table as we need it.
type definition struct {
	name       string
	ddl        string
	columns    layout
	sortingKey string
	version    string // the column by which a merge picks a row, if any

	hasPositions bool // it is a dimension
}

// storedColumn is a column as the server has it, with facts about its table.
type storedColumn struct {
	Name, Type                  string
	Comment, Engine, SortingKey string
}

// describe returns nothing if the table does not exist.
func (db *DB) describe(ctx context.Context, table string) ([]storedColumn, error) {
	return query[storedColumn](ctx, db, layoutOf(reflect.TypeFor[storedColumn]()), fmt.Sprintf(`
		SELECT c.name, c.type, t.comment, t.engine_full, t.sorting_key
		FROM (SELECT name, type FROM system.columns WHERE database = %[1]s AND table = %[2]s) AS c
		CROSS JOIN (SELECT comment, engine_full, sorting_key FROM system.tables WHERE database = %[1]s AND name = %[2]s) AS t`,
		textLiteral(db.name), textLiteral(table)))
}

// check says what is wrong with a stored table, in words that follow its name.
func (d definition) check(stored []storedColumn) error {
	if len(stored) == 0 {
		return errors.New("hides its columns from this user: grant SELECT on it")
	}
	if err := checkMarker(stored[0].Comment); err != nil {
		return err
	}
	if err := d.checkEngine(stored[0].Engine, stored[0].SortingKey); err != nil {
		return err
	}
	for _, c := range d.columns {
		i := slices.IndexFunc(stored, func(s storedColumn) bool { return s.Name == c.Name })
		if i < 0 {
			return fmt.Errorf("has no column %s, which the field %s needs as %s", c.Name, c.field.Name, c.Type)
		}
		if !c.Type.Fits(stored[i].Type) {
			return fmt.Errorf("has the column %s as %s, but the field %s needs %s", c.Name, stored[i].Type, c.field.Name, c.Type)
		}
	}
	return nil
}

func checkMarker(comment string) error {
	number, marked := strings.CutPrefix(comment, markerPrefix)
	found, err := strconv.Atoi(number)
	switch {
	case !marked || err != nil:
		return errors.New("exists but was not made by pinsync: rename or drop it, or use another database")
	case found != format:
		return fmt.Errorf("is in format %d, and this version of pinsync knows only format %d: upgrade pinsync", found, format)
	}
	return nil
}

// checkEngine makes sure that a merge keeps the rows that a read would return.
func (d definition) checkEngine(engine, sortingKey string) error {
	engine, sortingKey = strings.ReplaceAll(engine, "`", ""), strings.ReplaceAll(sortingKey, "`", "")
	_, arguments, replacing := strings.Cut(engine, "ReplacingMergeTree")
	arguments, _, _ = strings.Cut(arguments, ")")
	if !replacing || !strings.HasSuffix(arguments, d.version) || sortingKey != d.sortingKey {
		return fmt.Errorf("must be a ReplacingMergeTree(%s) ordered by %s, but is %s", d.version, d.sortingKey, engine)
	}
	return nil
}
