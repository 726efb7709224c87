package clickhouse

import (
	"bytes"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/domain/dimension"
)

const (
	// keysPerQuery keeps a statement well under the default max_query_size, 256 KiB.
	keysPerQuery = 4000
	rowsPerPage  = 32 << 10
)

// Latest implements ports.DimensionStore, for any number of keys.
func (t *Table[R]) Latest(ctx context.Context, keys ...dimension.Key) ([]R, error) {
	distinct := slices.Compact(slices.SortedFunc(slices.Values(keys), compareKeys))
	var rows []R
	for chunk := range slices.Chunk(distinct, keysPerQuery) {
		literals := make([]string, len(chunk))
		for i, key := range chunk {
			literals[i] = keyLiteral(key)
		}
		found, err := t.latestWhere(ctx, t.key()+" IN ("+strings.Join(literals, ",")+")")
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

// Scan implements ports.DimensionStore. Each page is a range of keys, read when
// its turn comes, so page may take its time and may use the table.
func (t *Table[R]) Scan(ctx context.Context, page func([]R) error) error {
	for rest := "true"; rest != ""; {
		// Finding the range's end first spares the server from grouping all the rest.
		end, err := values[dimension.Key](ctx, t.db, fmt.Sprintf(
			"SELECT %[1]s FROM %[2]s WHERE %[3]s ORDER BY %[1]s LIMIT 1 OFFSET %[4]d", t.key(), t.name(), rest, rowsPerPage-1))
		if err != nil {
			return t.wrap("scan", err)
		}
		within := rest
		if rest = ""; len(end) > 0 {
			within += " AND " + t.key() + " <= " + keyLiteral(end[0])
			rest = t.key() + " > " + keyLiteral(end[0])
		}
		rows, err := t.latestWhere(ctx, within)
		if err != nil {
			return t.wrap("scan", err)
		}
		if len(rows) > 0 {
			if err := page(rows); err != nil {
				return err
			}
		}
	}
	return nil
}

// Count implements ports.DimensionStore.
func (t *Table[R]) Count(ctx context.Context) (int64, error) {
	count, err := values[int64](ctx, t.db, "SELECT toInt64(uniqExact("+t.key()+")) FROM "+t.name())
	if err != nil || len(count) == 0 {
		return 0, t.wrap("count", err)
	}
	return count[0], nil
}

// Ping implements ports.DimensionStore.
func (t *Table[R]) Ping(ctx context.Context) error {
	_, err := values[dimension.Key](ctx, t.db, "SELECT "+t.key()+" FROM "+t.name()+" WHERE false")
	return t.wrap("reach", err)
}

// latestWhere takes one argMax over a tuple, because one for each column would
// skip NULL and bring a cleared value back. Among equal stamps the later insert,
// which has the greater block number, wins as it will in a merge.
func (t *Table[R]) latestWhere(ctx context.Context, condition string) ([]R, error) {
	packed, unpacked := make([]string, len(t.columns)), make([]string, len(t.columns))
	for i, c := range t.columns {
		packed[i] = quote(c.Name)
		unpacked[i] = c.Type.Selected(fmt.Sprintf("tupleElement(_latest, %d)", i+1))
	}
	return query[R](ctx, t.db, t.columns, fmt.Sprintf(
		"SELECT %s FROM (SELECT argMax(tuple(%s), (%s, %s, _block_number)) AS _latest FROM %s WHERE %s GROUP BY %s)",
		strings.Join(unpacked, ", "), strings.Join(packed, ", "),
		columnUpsertedAt, columnSourceVersion, t.name(), condition, t.key()))
}

func (t *Table[R]) name() string { return t.db.qualify(t.spec.Name) }
func (t *Table[R]) key() string  { return quote(t.spec.KeyColumn) }

// values returns the result of a statement that selects one column.
func values[V any](ctx context.Context, db *DB, statement string) ([]V, error) {
	type row struct{ Value V }
	rows, err := query[row](ctx, db, layoutOf(reflect.TypeFor[row]()), statement)
	result := make([]V, len(rows))
	for i, r := range rows {
		result[i] = r.Value
	}
	return result, err
}
