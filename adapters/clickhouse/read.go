package clickhouse

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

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
	var rows []R
	for chunk := range slices.Chunk(distinct, keysPerQuery) {
		literals := make([]string, len(chunk))
		for i, key := range chunk {
			literals[i] = keyLiteral(key)
		}
		found, err := t.latestWhere(ctx, t.db, s, quote(s.key)+" IN ("+strings.Join(literals, ",")+")", "")
		if err != nil {
			return nil, t.wrap("read", err)
		}
		rows = append(rows, found...)
	}
	return rows, nil
}

// compareKeys follows the server, which sorts a UUID by its second half first, so
// that a chunk of keys is a narrow range of the table.
func compareKeys(a, b dimension.Key) int {
	if order := bytes.Compare(a[8:], b[8:]); order != 0 {
		return order
	}
	return bytes.Compare(a[:8], b[:8])
}

// Count implements ports.DimensionStore.
func (t *Table[R]) Count(ctx context.Context) (int64, error) {
	s, err := t.readable(ctx)
	if err != nil {
		return 0, t.wrap("count", err)
	}
	count, err := values[int64](ctx, t.db, "SELECT toInt64(uniqExact("+quote(s.key)+")) FROM "+t.name())
	if err != nil || len(count) == 0 {
		return 0, t.wrap("count", err)
	}
	return count[0], nil
}

// latestWhere returns the latest row of each entity that meets a condition on its key. With
// defaulted, which is as in shape, it also asks which columns hold their defaults.
func (t *Table[R]) latestWhere(ctx context.Context, db *DB, s *shape, condition, defaulted string) ([]R, error) {
	texts, err := db.pool.Query(ctx, t.latestSQL(s, condition, defaulted))
	switch {
	case hasCode(err, codeThrown, codeUnknownIdentifier): // A column has changed, and may still fit.
		if s, err = t.readShape(ctx); err == nil {
			texts, err = db.pool.Query(ctx, t.latestSQL(s, condition, defaulted))
		}
	case defaulted != "" && hasCode(err, badValueCodes...):
		// A DEFAULT fails for a row that had no need of it, so these rows' defaults go unchecked.
		texts, err = db.pool.Query(ctx, t.latestSQL(s, condition, "bitNot(toUInt64(0))"))
	}
	if err != nil {
		return nil, err
	}
	return decodeRows(texts, func(cells *column.Reader, row *R) error { return t.rows.decode(cells, s, row) })
}

func (t *Table[R]) latestSQL(s *shape, condition, defaulted string) string {
	selected := make([]string, len(s.columns))
	for i, c := range s.columns {
		selected[i] = quote(c.Name)
	}
	if defaulted != "" {
		selected = append(selected, defaulted)
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s AND %s GROUP BY %s",
		cellsOf(latestOf(selected)), t.name(), condition, s.unchanged(), quote(s.key))
}

func (t *Table[R]) name() string { return t.db.qualify(t.spec.Name) }
