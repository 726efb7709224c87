package clickhouse

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/rows"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// keysPerQuery keeps a statement well under the default max_query_size, 256 KiB.
const keysPerQuery = 4000

// Latest implements ports.DimensionStore, for any number of keys.
func (t *Table[R]) Latest(ctx context.Context, keys ...dimension.Key) ([]R, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	s, err := t.readable(ctx)
	if err != nil {
		return nil, t.wrap("read", err)
	}
	distinct := slices.Compact(slices.SortedFunc(slices.Values(keys), compareKeys))
	var latest []R
	for chunk := range slices.Chunk(distinct, keysPerQuery) {
		literals := make([]string, len(chunk))
		for i, key := range chunk {
			literals[i] = sqltext.UUID(key)
		}
		found, err := t.latestWhere(ctx, t.db, s.shape, keyOf(s.shape)+" IN ("+strings.Join(literals, ",")+")")
		if err != nil {
			return nil, t.wrap("read", err)
		}
		latest = append(latest, found...)
	}
	return latest, nil
}

// compareKeys follows the server, which sorts a UUID by its second half first, so
// that a chunk of keys is a narrow range of the table.
func compareKeys(a, b dimension.Key) int {
	if order := bytes.Compare(a[8:], b[8:]); order != 0 {
		return order
	}
	return bytes.Compare(a[:8], b[:8])
}

// latestWhere returns the latest row of each entity that meets a condition on its key.
func (t *Table[R]) latestWhere(ctx context.Context, db *database.DB, shape *rows.Shape, condition string) (latest []R, err error) {
	err = t.readRows(ctx, shape, func(shape *rows.Shape, defaultedSQL string) error {
		selected, from := t.selection(shape, condition, defaultedSQL)
		texts, err := db.Pool.Query(ctx, fmt.Sprintf("SELECT %s %s GROUP BY %s", sqltext.Cells(shape.LatestSQL(selected)), from, keyOf(shape)))
		if err == nil {
			latest, err = t.decode(shape, texts)
		}
		return err
	})
	return latest, err
}

// readRows calls read again if a column has changed, or a DEFAULT fails.
func (t *Table[R]) readRows(ctx context.Context, shape *rows.Shape, read func(shape *rows.Shape, defaultedSQL string) error) error {
	err := read(shape, shape.DefaultedSQL)
	if database.HasCode(err, database.CodeThrown, database.CodeUnknownIdentifier) { // A column has changed, and may still fit.
		s, inspectErr := t.inspect(ctx)
		if inspectErr != nil {
			return inspectErr
		}
		shape = s.shape
		err = read(shape, shape.DefaultedSQL)
	}
	if shape.DefaultedSQL != "" && database.IsBadValue(err) {
		// A DEFAULT fails for a row that had no need of it, so these rows' defaults go unchecked.
		const everyColumn = "bitNot(toUInt64(0))"
		err = read(shape, everyColumn)
	}
	return err
}

func (t *Table[R]) decode(shape *rows.Shape, texts []string) ([]R, error) {
	return database.DecodeRows(texts, func(cells *column.Reader, row *R) error { return t.rowType.Decode(cells, shape, row) })
}

// selection returns the expressions of a row's cells, and the FROM and WHERE clauses. Those throw if
// a column's type is no longer that of shape, since its cells would be misread.
func (t *Table[R]) selection(shape *rows.Shape, condition, defaultedSQL string) (selected []string, from string) {
	selected = columnsOf(shape)
	changes := make([]string, len(selected))
	for i, c := range shape.Columns {
		stored, _ := shape.Table.Column(c.Name)
		// toTypeName may indent a Tuple.
		changes[i] = fmt.Sprintf(`replaceRegexpAll(toTypeName(%s), '\\s', '') != replaceRegexpAll(%s, '\\s', '')`, selected[i], sqltext.Text(stored.Type))
		selected[i] = rows.CellSQL(selected[i], c.Type)
	}
	if defaultedSQL != "" {
		selected = append(selected, defaultedSQL)
	}
	return selected, fmt.Sprintf("FROM %s WHERE %s AND throwIf(%s, 'the type of a column has changed') = 0",
		t.name(), condition, strings.Join(changes, " OR "))
}

// keyOf returns the key's column as it stands in a statement, and columnsOf all the columns.
func keyOf(shape *rows.Shape) string { return sqltext.Quote(shape.Schema.Key) }

func columnsOf(shape *rows.Shape) []string {
	quoted := make([]string, len(shape.Columns))
	for i, c := range shape.Columns {
		quoted[i] = sqltext.Quote(c.Name)
	}
	return quoted
}
