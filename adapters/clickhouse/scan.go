package clickhouse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/rows"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

const (
	// A page has at most maxPageRows, and about maxPageBytes.
	maxPageRows  = 16 << 10
	maxPageBytes = 16 << 20
	// Past maxSortBytes the server sorts on its disk.
	maxSortBytes = 256 << 20
)

// Scan implements ports.DimensionStore. Each page is read when its turn comes, so page
// may take its time and may use the table. A replica first waits for the rows that it
// lacks, and is an error if they do not come.
func (t *Table[R]) Scan(ctx context.Context, shard dimension.Shard, page func([]R) error) error {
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
	wanted := shardSQL(keyOf(s.shape), shard)
	if s.shape.Table.Indexes(s.shape.Schema.Key) {
		return t.scanRanges(ctx, wanted, size, page)
	}
	return t.scanSorted(ctx, s, wanted, size, page)
}

// shardSQL is dimension.Shard.Has. The server keeps a UUID's high half first, and its arithmetic wraps.
func shardSQL(key string, shard dimension.Shard) string {
	number := "reinterpretAsUInt128(" + key + ")"
	return fmt.Sprintf("toUInt64(%[1]s) * toUInt64(%[2]d) + toUInt64(bitShiftRight(%[1]s, 64)) * toUInt64(%[3]d) BETWEEN %[4]d AND %[5]d",
		number, shard.High, shard.Low, shard.First, shard.Last)
}

// scanRanges reads a range of keys for each page.
func (t *Table[R]) scanRanges(ctx context.Context, wanted string, size int64, page func([]R) error) error {
	for remaining := "true"; remaining != ""; {
		found, rest, err := t.firstPage(ctx, wanted+" AND "+remaining, size)
		if err != nil {
			return t.wrap("scan", err)
		}
		remaining = rest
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

// scanSorted is for a table in which each range of keys would cost a reading of all the rows. The
// server sorts them once, and the pages are parts of that one result.
func (t *Table[R]) scanSorted(ctx context.Context, s *state, wanted string, size int64, page func([]R) error) error {
	var pageErr error // It may hold an error of the server, which must not pass for the scan's.
	remaining := "true"
	read := func(db *database.DB, settings string) error {
		return t.readRows(ctx, s.shape, func(shape *rows.Shape, defaultedSQL string) error {
			for texts, err := range db.Pool.Stream(ctx, t.sortedSQL(shape, wanted+" AND "+remaining, defaultedSQL)+settings) {
				if err != nil {
					return err
				}
				for some := range slices.Chunk(texts, int(size)) {
					found, err := t.decode(shape, some)
					if err != nil {
						return err
					}
					remaining = keyOf(shape) + " > " + sqltext.UUID(found[len(found)-1].Key())
					if pageErr = page(found); pageErr != nil {
						return nil
					}
				}
			}
			return nil
		})
	}
	err := s.replicas.OnCurrent(ctx, t.db, func(db *database.DB) error {
		err := read(db, fmt.Sprintf(" SETTINGS max_block_size = %d, max_bytes_before_external_sort = %d", size, maxSortBytes))
		if database.HasCode(err, database.CodeReadOnly, database.CodeSettingForbidden) { // The user's profile then sets the limits.
			return read(db, "")
		}
		return err
	})
	return cmp.Or(pageErr, t.wrap("scan", err))
}

// sortedSQL selects the latest row of each entity that meets a condition, in the order of their keys.
func (t *Table[R]) sortedSQL(shape *rows.Shape, condition, defaultedSQL string) string {
	selected, from := t.selection(shape, condition, defaultedSQL)
	return fmt.Sprintf("SELECT %s %s ORDER BY %s, %s DESC LIMIT 1 BY %[3]s",
		sqltext.Cells("tuple("+strings.Join(selected, ", ")+")"), from, keyOf(shape), strings.Join(shape.Rank(), " DESC, "))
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
