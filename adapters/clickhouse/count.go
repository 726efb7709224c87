package clickhouse

import (
	"context"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
)

// Count implements ports.DimensionStore. It does not wait for a replica that lags.
func (t *Table[R]) Count(ctx context.Context) (int64, error) {
	s, err := t.measurable(ctx)
	if err != nil {
		return 0, t.wrap("count", err)
	}
	count, err := t.entities.get(ctx, s.shape.Table.Contents, func() (int64, error) { return t.count(ctx, s) })
	return count, t.wrap("count", err)
}

// count prefers FINAL, which streams, to uniqExact, which holds every key. FINAL is exact only if
// the table's merges go by the key alone, and the user may have it merge across partitions.
func (t *Table[R]) count(ctx context.Context, s *state) (int64, error) {
	if s.unwritable == nil && len(s.shape.Table.SortingKey) == 1 {
		count, err := database.Value[int64](ctx, t.db, "SELECT count() FROM "+t.name()+" FINAL SETTINGS do_not_merge_across_partitions_select_final = 0")
		if !database.HasCode(err, database.CodeReadOnly, database.CodeSettingForbidden) {
			return count, err
		}
	}
	return database.Value[int64](ctx, t.db, "SELECT uniqExact("+keyOf(s.shape)+") FROM "+t.name())
}
