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

const (
	// keysPerQuery keeps a statement well under the default max_query_size, 256 KiB.
	keysPerQuery = 4000

	// A page of a scan has at most maxPageRows, and about maxPageBytes.
	maxPageRows  = 32 << 10
	maxPageBytes = 16 << 20
)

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

// Scan implements ports.DimensionStore. Each page is a range of keys, read when
// its turn comes, so page may take its time and may use the table. A replica
// first waits for the rows that it lacks, and is an error if they do not come.
func (t *Table[R]) Scan(ctx context.Context, page func([]R) error) error {
	s, err := t.readable(ctx)
	if err != nil {
		return t.wrap("scan", err)
	}
	size, err := t.pageRows(ctx, s.shape)
	if database.HasCode(err, database.CodeUnknownIdentifier) { // A column has been dropped.
		if s, err = t.inspect(ctx); err == nil {
			size, err = t.pageRows(ctx, s.shape)
		}
	}
	if err != nil {
		return t.wrap("scan", err)
	}
	for remaining := "true"; remaining != ""; {
		var found []R
		found, remaining, err = t.firstPage(ctx, remaining, size)
		if err != nil {
			return t.wrap("scan", err)
		}
		if len(found) == 0 {
			continue
		}
		if err := page(found); err != nil {
			return err
		}
	}
	return nil
}

// firstPage returns the first entities that meet a condition on their key, and the condition for
// the rest, which is empty if there are no more.
func (t *Table[R]) firstPage(ctx context.Context, condition string, size int64) (page []R, rest string, err error) {
	s, err := t.readable(ctx)
	if err != nil {
		return nil, "", err
	}
	key := keyOf(s.shape)
	// Finding the page's end first spares the server from grouping all the rest.
	end, err := database.Values[dimension.Key](ctx, t.db, fmt.Sprintf(
		"SELECT %[1]s FROM %[2]s WHERE %[3]s ORDER BY %[1]s LIMIT 1 OFFSET %[4]d", key, t.name(), condition, size-1))
	if err != nil {
		return nil, "", err
	}
	if len(end) > 0 {
		condition += " AND " + key + " <= " + sqltext.UUID(end[0])
		rest = key + " > " + sqltext.UUID(end[0])
	}
	err = s.replicas.OnCurrent(ctx, t.db, func(db *database.DB) (err error) {
		page, err = t.latestWhere(ctx, db, s.shape, condition)
		return err
	})
	return page, rest, err
}

// pageRows goes by the mean size of some rows, since keys say nothing of size.
func (t *Table[R]) pageRows(ctx context.Context, shape *rows.Shape) (int64, error) {
	const sample = 1000
	mean, err := database.Value[int64](ctx, t.db, fmt.Sprintf(
		"SELECT toInt64(intDiv(sum(_bytes), greatest(count(), 1))) FROM (SELECT byteSize(%s) AS _bytes FROM %s LIMIT %d)",
		strings.Join(columnsOf(shape), ", "), t.name(), sample))
	if err != nil {
		return 0, err
	}
	return min(maxPageRows, max(1, maxPageBytes/max(1, mean))), nil
}

// latestWhere returns the latest row of each entity that meets a condition on its key.
func (t *Table[R]) latestWhere(ctx context.Context, db *database.DB, shape *rows.Shape, condition string) ([]R, error) {
	texts, err := db.Pool.Query(ctx, t.latestSQL(shape, condition, shape.DefaultedSQL))
	if database.HasCode(err, database.CodeThrown, database.CodeUnknownIdentifier) { // A column has changed, and may still fit.
		s, inspectErr := t.inspect(ctx)
		if inspectErr != nil {
			return nil, inspectErr
		}
		shape = s.shape
		texts, err = db.Pool.Query(ctx, t.latestSQL(shape, condition, shape.DefaultedSQL))
	}
	if shape.DefaultedSQL != "" && database.IsBadValue(err) {
		// A DEFAULT fails for a row that had no need of it, so these rows' defaults go unchecked.
		const everyColumn = "bitNot(toUInt64(0))"
		texts, err = db.Pool.Query(ctx, t.latestSQL(shape, condition, everyColumn))
	}
	if err != nil {
		return nil, err
	}
	return database.DecodeRows(texts, func(cells *column.Reader, row *R) error { return t.rowType.Decode(cells, shape, row) })
}

// latestSQL throws if a column's type is no longer that of shape, since its cells would be misread.
func (t *Table[R]) latestSQL(shape *rows.Shape, condition, defaultedSQL string) string {
	selected := columnsOf(shape)
	changes := make([]string, len(selected))
	for i, c := range shape.Columns {
		stored, _ := shape.Table.Column(c.Name)
		changes[i] = fmt.Sprintf("toTypeName(%s) != %s", selected[i], sqltext.Text(stored.Type))
	}
	if defaultedSQL != "" {
		selected = append(selected, defaultedSQL)
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s AND throwIf(%s, 'the type of a column has changed') = 0 GROUP BY %s",
		sqltext.Cells(rows.LatestSQL(selected)), t.name(), condition, strings.Join(changes, " OR "), keyOf(shape))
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
