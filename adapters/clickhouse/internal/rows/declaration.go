package rows

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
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
	zone, err := database.Value[string](ctx, db, "SELECT timezone()")
	if err != nil {
		return nil, err
	}
	var terms []string
	for _, c := range stored.Columns {
		if !c.Writable() || schema.Roles().Has(c.Name) || slices.Contains(taken, c.Name) {
			continue
		}
		declared := dimension.Column{Name: c.Name, Type: column.Parse(c.Type)}
		if declared.Type == nil {
			return nil, stored.Unfitf("has the column %s as %s, a type that pinsync cannot fill", c.Name, c.Type)
		}
		if declared.Type.Has(column.Time) {
			declared.Zone = zone
		}
		constant, holdsDefault, err := tryDefault(ctx, db, stored, c)
		if err != nil {
			return nil, err
		}
		declared.Default = constant
		if holdsDefault != "" {
			if len(terms) == maxComputed {
				return nil, stored.Unfitf("has more than %d columns whose DEFAULT is not a literal, such as %s", maxComputed, c.Name)
			}
			declared.Computed = 1 << len(terms)
			declared.Expression = c.Default
			terms = append(terms, fmt.Sprintf("toUInt64(if(%s, %d, 0))", holdsDefault, declared.Computed))
		}
		schema.Columns = append(schema.Columns, declared)
	}
	return &declaration{table: stored, schema: schema, defaultedSQL: strings.Join(terms, " + ")}, nil
}
