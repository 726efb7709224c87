package rows

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// maxComputed is the size of a dimension.ColumnSet.
const maxComputed = 64

// declaration is what a declared table says of its rows.
type declaration struct {
	table  catalog.Table
	schema *dimension.Schema
	// defaultedSQL adds up the Computed bits of the columns in which a row holds its DEFAULT.
	defaultedSQL string
}

// describes reports whether stored has the columns, the keys and the engine from which d was made.
func (d *declaration) describes(stored catalog.Table) bool {
	return slices.Equal(d.table.Columns, stored.Columns) && slices.Equal(d.table.SortingKey, stored.SortingKey) &&
		slices.Equal(d.table.PartitionKey, stored.PartitionKey) && d.table.Engine.Version() == stored.Engine.Version()
}

func declare(ctx context.Context, db *database.DB, stored catalog.Table, roles dimension.Roles) (*declaration, error) {
	schema, err := declaredSchema(stored, roles)
	if err != nil {
		return nil, err
	}
	return declareColumns(ctx, db, stored, schema, nil)
}

// declareColumns adds to schema the columns that an event fills, except those that are taken.
func declareColumns(ctx context.Context, db *database.DB, stored catalog.Table, schema *dimension.Schema, taken []string) (*declaration, error) {
	var terms []string
	for _, c := range stored.Columns {
		if !c.Writable() || schema.Roles().Has(c.Name) || slices.Contains(taken, c.Name) {
			continue
		}
		declared := dimension.Column{Name: c.Name, Type: column.Parse(c.Type)}
		if declared.Type == nil {
			return nil, stored.Unfitf("has the column %s as %s, a type that pinsync cannot fill", c.Name, c.Type)
		}
		constant, holdsDefault, err := tryDefault(ctx, db, stored.Name, c)
		if err != nil {
			return nil, err
		}
		declared.Default = constant
		if holdsDefault != "" {
			if len(terms) == maxComputed {
				return nil, stored.Unfitf("has more than %d columns whose DEFAULT is not a constant, such as %s", maxComputed, c.Name)
			}
			declared.Computed = 1 << len(terms)
			declared.Expression = c.Default
			terms = append(terms, fmt.Sprintf("toUInt64(if(%s, %d, 0))", holdsDefault, declared.Computed))
		}
		schema.Columns = append(schema.Columns, declared)
	}
	return &declaration{table: stored, schema: schema, defaultedSQL: strings.Join(terms, " + ")}, nil
}

// tryDefault returns the cell of a constant DEFAULT. For another it returns a condition
// that a row meets if it may hold that default, which is always so of one such as now().
func tryDefault(ctx context.Context, db *database.DB, table string, c catalog.Column) (constant []byte, holdsDefault string, err error) {
	if c.DefaultKind == "" {
		return nil, "", nil
	}
	// The query cache is the one place where the server says if an expression is deterministic.
	const ifDeterministic = " SETTINGS use_query_cache = 1, query_cache_nondeterministic_function_handling = 'throw'"
	value := sqltext.Cells(defaultSQL(c))
	cells, err := db.Pool.Query(ctx, "SELECT "+value+ifDeterministic)
	if len(cells) == 1 {
		return []byte(cells[0]), "", nil
	}
	if database.HasCode(err, database.CodeUnknownIdentifier) { // It reads other columns.
		_, err = db.Pool.Query(ctx, "SELECT "+value+" FROM "+db.Qualify(table)+" WHERE false"+ifDeterministic)
		if err == nil {
			return nil, sqltext.Cells(sqltext.Quote(c.Name)) + " = " + value, nil
		}
	}
	// An identifier that is still unknown is that of an EPHEMERAL column.
	if database.HasCode(err, database.CodeNotDeterministic, database.CodeUnknownIdentifier, database.CodeReadOnly, database.CodeSettingForbidden) {
		return nil, "true", nil
	}
	return nil, "", fmt.Errorf("table %s has a DEFAULT for %s that could not be tried: %w", table, c.Name, err)
}

// defaultSQL returns a column's DEFAULT in its type. The server wrote both, so they are SQL as they stand.
func defaultSQL(c catalog.Column) string {
	name := c.Type
	if t := column.Parse(c.Type); t != nil { // It lacks LowCardinality, which a cast may refuse.
		name = t.Name
	}
	return fmt.Sprintf("CAST((%s) AS %s)", c.Default, name)
}
