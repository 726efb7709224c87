package clickhouse

import (
	"context"
	"fmt"
	"strings"

	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// declaration is what a declared table says of its rows.
type declaration struct {
	dimension.Schema
	// defaulted is as in shape.
	defaulted string
}

// declare returns an error that follows the table's name.
func (db *DB) declare(ctx context.Context, stored storedTable) (*declaration, error) {
	d := &declaration{Schema: dimension.Schema{Key: stored.key()}}
	if key, _ := stored.column(d.Key); key.Type != "UUID" || !key.writable() {
		return nil, stored.checkEngine(columnUpsertedAt, "one UUID column")
	}
	if err := stored.checkEngine(columnUpsertedAt, d.Key); err != nil {
		return nil, err
	}
	var checks []string
	for _, c := range stored.columns {
		switch t := column.Parse(c.Type); {
		case !c.writable() || c.Name == d.Key:
		case t == nil:
			return nil, fmt.Errorf("has the column %s as %s, a type that pinsync cannot fill", c.Name, c.Type)
		case c.Name == columnSourceVersion:
			d.Version = t
		case c.Name == columnUpsertedAt:
			d.Time = t
		default:
			declared := dimension.Column{Name: c.Name, Type: t}
			constant, check, err := db.studyDefault(ctx, stored.Table, c, t)
			if err != nil {
				return nil, fmt.Errorf("has a DEFAULT for %s that could not be tried: %w", c.Name, err)
			}
			if declared.Default = constant; check != "" {
				if declared.Computed = 1 << len(checks); declared.Computed == 0 {
					return nil, fmt.Errorf("has more than 64 columns whose DEFAULT is not a constant, such as %s", c.Name)
				}
				checks = append(checks, fmt.Sprintf("toUInt64(if(%s, %d, 0))", check, declared.Computed))
			}
			d.Columns = append(d.Columns, declared)
		}
	}
	switch {
	case d.Version == nil || d.Version.Nullable || d.Version.Kind != column.Int && d.Version.Kind != column.Uint:
		return nil, fmt.Errorf("needs a column %s that is an integer, and not Nullable", columnSourceVersion)
	case !isStampTime(d.Time):
		return nil, fmt.Errorf("needs a column %s that is a DateTime64, and not Nullable", columnUpsertedAt)
	}
	d.defaulted = strings.Join(checks, " + ")
	return d, nil
}

// studyDefault returns the cell of a constant DEFAULT. For another it returns a condition
// that a row meets if it may hold that default, which is always so of one such as now().
func (db *DB) studyDefault(ctx context.Context, table string, c storedColumn, t *column.Type) (constant []byte, check string, err error) {
	if c.DefaultKind == "" {
		return nil, "", nil
	}
	// The query cache is the one place where the server says if an expression is deterministic.
	const ifDeterministic = " SETTINGS use_query_cache = 1, query_cache_nondeterministic_function_handling = 'throw'"
	// The server wrote both the expression and the type, so they are SQL as they stand.
	value := cellsOf(fmt.Sprintf("CAST((%s) AS %s)", c.Default, t.Name))
	cells, err := db.pool.Query(ctx, "SELECT "+value+ifDeterministic)
	if len(cells) == 1 {
		return []byte(cells[0]), "", nil
	}
	if hasCode(err, codeUnknownIdentifier) {
		if _, err = db.pool.Query(ctx, "SELECT "+value+" FROM "+db.qualify(table)+" WHERE false"+ifDeterministic); err == nil {
			return nil, cellsOf(quote(c.Name)) + " = " + value, nil
		}
	}
	// An identifier that is still unknown is that of an EPHEMERAL column.
	if hasCode(err, codeNotDeterministic, codeUnknownIdentifier, codeReadOnly, codeSettingForbidden) {
		return nil, "true", nil
	}
	return nil, "", err
}
