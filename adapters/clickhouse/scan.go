package clickhouse

import (
	"context"
	"fmt"
	"strings"

	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// A page of a scan has at most maxPageRows, and about maxPageBytes.
const (
	maxPageRows  = 32 << 10
	maxPageBytes = 16 << 20
)

// Scan implements ports.DimensionStore. Each page is a range of keys, read when
// its turn comes, so page may take its time and may use the table. A replica
// first waits for the rows that it lacks, and is an error if they do not come.
func (t *Table[R]) Scan(ctx context.Context, page func([]R) error) error {
	s, err := t.readable(ctx)
	if err != nil {
		return t.wrap("scan", err)
	}
	pageRows, err := t.pageRows(ctx, s)
	if err != nil {
		return t.wrap("scan", err)
	}
	key := quote(s.key)
	for rest := "true"; rest != ""; {
		// Finding the range's end first spares the server from grouping all the rest.
		end, err := values[dimension.Key](ctx, t.db, fmt.Sprintf(
			"SELECT %[1]s FROM %[2]s WHERE %[3]s ORDER BY %[1]s LIMIT 1 OFFSET %[4]d", key, t.name(), rest, pageRows-1))
		if err != nil {
			return t.wrap("scan", err)
		}
		within := rest
		if rest = ""; len(end) > 0 {
			within += " AND " + key + " <= " + keyLiteral(end[0])
			rest = key + " > " + keyLiteral(end[0])
		}
		var rows []R
		err = t.onCurrentReplica(ctx, s, func(db *DB) (err error) {
			rows, err = t.latestWhere(ctx, db, s, within, s.defaulted)
			return err
		})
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

// pageRows goes by the mean size of some rows, since keys say nothing of size.
func (t *Table[R]) pageRows(ctx context.Context, s *shape) (int64, error) {
	const sample = 1000
	names := make([]string, len(s.columns))
	for i, c := range s.columns {
		names[i] = quote(c.Name)
	}
	mean, err := values[int64](ctx, t.db, fmt.Sprintf(
		"SELECT toInt64(intDiv(sum(_bytes), greatest(count(), 1))) FROM (SELECT byteSize(%s) AS _bytes FROM %s LIMIT %d)",
		strings.Join(names, ", "), t.name(), sample))
	if err != nil || len(mean) == 0 {
		return maxPageRows, err
	}
	return min(maxPageRows, max(1, maxPageBytes/max(1, mean[0]))), nil
}
