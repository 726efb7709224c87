package rows

import (
	"context"
	"fmt"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/column"
)

// tryDefault returns the cell of a literal DEFAULT. For another it returns a condition
// that a row meets if it may hold that default, which is always so of one such as now().
func tryDefault(ctx context.Context, db *database.DB, table catalog.Table, c catalog.Column) (literal []byte, holdsDefault string, err error) {
	if c.DefaultKind == "" {
		return nil, "", nil
	}
	t := column.Parse(c.Type)
	value := sqltext.Cells(CellSQL(defaultSQL(c), t))
	if isLiteral(c.Default) {
		cells, err := db.Pool.Query(ctx, "SELECT "+value)
		if len(cells) != 1 {
			return nil, "", untried(table, c, err)
		}
		return []byte(cells[0]), "", nil
	}
	deterministic, err := isDeterministic(ctx, db, table, c, value)
	switch {
	case err != nil:
		return nil, "", untried(table, c, err)
	case !deterministic || t.Has(column.JSON): // How a text is parsed depends on the statement's settings.
		return nil, "true", nil
	}
	return nil, sqltext.Cells(sqltext.Quote(c.Name)) + " = " + value, nil
}

// hasConstantDefault reports whether every row that leaves c out gets the same value.
func hasConstantDefault(ctx context.Context, db *database.DB, table catalog.Table, c catalog.Column) (bool, error) {
	if c.DefaultKind == "" || isLiteral(c.Default) {
		return true, nil
	}
	if len(bareWords(sqltext.Scan(c.Default))) > 0 {
		return false, nil
	}
	return isDeterministic(ctx, db, table, c, defaultSQL(c))
}

func untried(table catalog.Table, c catalog.Column, err error) error {
	return fmt.Errorf("table %s has a DEFAULT for %s that could not be tried: %w", table.Name, c.Name, err)
}

// isDeterministic reports whether a read can compute c's DEFAULT again, as value. In doubt it is not.
func isDeterministic(ctx context.Context, db *database.DB, table catalog.Table, c catalog.Column, value string) (bool, error) {
	// The query cache is the one place where every server says so.
	ask := func(expression string) error {
		_, err := db.Pool.Query(ctx, "SELECT "+expression+" FROM "+db.Qualify(table.Name)+
			" WHERE false SETTINGS use_query_cache = 1, query_cache_nondeterministic_function_handling = 'throw'")
		return err
	}
	err := ask("toString(rand())")
	switch {
	case database.HasCode(err, database.CodeReadOnly, database.CodeSettingForbidden):
		return false, nil
	case err == nil: // The cache is off.
		listed, err := areListedAsDeterministic(ctx, db, calledWords(sqltext.Scan(c.Default)))
		if !listed || err != nil {
			return false, err
		}
	case !database.HasCode(err, database.CodeNotDeterministic):
		return false, err
	}
	err = ask(value)
	switch {
	case database.HasCode(err, database.CodeNotDeterministic, database.CodeUnknownIdentifier): // or an EPHEMERAL column
		return false, nil
	case err != nil:
		return false, err
	}
	// The cache overlooks a call with no brackets, such as CURRENT_TIMESTAMP: a word that has a value by itself.
	for _, word := range bareWords(sqltext.Scan(c.Default)) {
		if _, isColumn := table.Column(word); isColumn {
			continue
		}
		_, err := db.Pool.Query(ctx, "SELECT toString("+word+")")
		if !database.HasCode(err, database.CodeUnknownIdentifier, codeSyntaxError) {
			return false, err
		}
	}
	return true, nil
}

// areListedAsDeterministic asks system.functions, which only newer servers can answer.
func areListedAsDeterministic(ctx context.Context, db *database.DB, functions []string) (bool, error) {
	names := make([]string, len(functions))
	for i, name := range functions {
		names[i] = sqltext.Literal(strings.ToLower(name))
	}
	listed, err := database.Value[bool](ctx, db,
		"SELECT toBool(hasAll(groupArray(lower(name)), ["+strings.Join(names, ", ")+"])) FROM system.functions WHERE deterministic")
	if database.HasCode(err, database.CodeUnknownIdentifier) {
		return false, nil
	}
	return listed, err
}

const codeSyntaxError = 62

// defaultSQL returns a column's DEFAULT in its type. The server wrote both, so they are SQL as they stand.
func defaultSQL(c catalog.Column) string {
	name := c.Type
	if t := column.Parse(c.Type); t != nil { // It lacks LowCardinality, which a cast may refuse.
		name = t.Name
	}
	return fmt.Sprintf("CAST((%s) AS %s)", c.Default, name)
}
