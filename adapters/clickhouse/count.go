package clickhouse

import (
	"context"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
)

// Count implements ports.DimensionStore. A replica first waits for the rows that it lacks, so
// that lag is not taken for a loss.
func (t *Table[R]) Count(ctx context.Context) (int64, error) {
	s, err := t.readable(ctx)
	if err != nil {
		return 0, t.wrap("count", err)
	}
	var count int64
	err = s.replicas.OnCurrent(ctx, t.db, func(db *database.DB) (err error) {
		count, err = t.count(ctx, db, s)
		return err
	})
	return count, t.wrap("count", err)
}

// count prefers FINAL, which streams, to uniqExact, which holds every key. FINAL is exact only if
// the table's merges go by the key, and the user may have it merge across partitions.
func (t *Table[R]) count(ctx context.Context, db *database.DB, s *state) (int64, error) {
	if s.unwritable == nil {
		count, err := database.Value[int64](ctx, db, "SELECT count() FROM "+t.name()+" FINAL SETTINGS do_not_merge_across_partitions_select_final = 0")
		if !database.HasCode(err, database.CodeReadOnly, database.CodeSettingForbidden) {
			return count, err
		}
	}
	return database.Value[int64](ctx, db, "SELECT uniqExact("+keyOf(s.shape)+") FROM "+t.name())
}
