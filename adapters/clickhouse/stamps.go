package clickhouse

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

var int64Type = column.Parse("Int64")

// Stamps implements ports.DimensionStore. It is one statement, whatever the number of keys.
func (t *Table[R]) Stamps(ctx context.Context, keys []dimension.Key) (dimension.Stamps, error) {
	if len(keys) == 0 {
		return dimension.Stamps{}, nil
	}
	stamps, err := t.stamps(ctx, keys)
	return stamps, t.wrap("read", err)
}

func (t *Table[R]) stamps(ctx context.Context, keys []dimension.Key) (dimension.Stamps, error) {
	s, err := t.readable(ctx)
	if err != nil {
		return nil, err
	}
	key := keyOf(s.shape)
	roles := s.shape.Schema.Roles()
	stamp := s.shape.LatestSQL([]string{sqltext.Quote(roles.Time), sqltext.Quote(roles.Version)})
	// A version past Int64 is still above any event's.
	selected := fmt.Sprintf("tuple(%s, %s, toInt64(least(toInt128(_stamp.2), toInt128(%d))))", key, timeSQL("_stamp.1", s.shape.Schema.Time), int64(math.MaxInt64))
	texts, err := t.db.Pool.Query(ctx, fmt.Sprintf(
		"SELECT %[1]s FROM (SELECT %[2]s, %[3]s AS _stamp FROM %[4]s WHERE %[2]s IN (%[5]s) GROUP BY %[2]s)",
		sqltext.Cells(selected), key, stamp, t.name(), sqltext.SelectUUIDs(keys)))
	if err != nil {
		return nil, err
	}
	stamps := make(dimension.Stamps, len(texts))
	_, err = database.DecodeRows(texts, func(cells *column.Reader, stamp *dimension.Stamp) error {
		key := cells.UUID()
		stamp.UpsertedAt = time.Unix(cells.Int(int64Type), cells.Int(int64Type)).UTC()
		stamp.SourceVersion = cells.Int(int64Type)
		stamps[key] = *stamp
		return nil
	})
	return stamps, err
}

// LatestTime implements ports.DimensionStore.
func (t *Table[R]) LatestTime(ctx context.Context) (time.Time, error) {
	s, err := t.measurable(ctx)
	if err != nil {
		return time.Time{}, t.wrap("read", err)
	}
	latest, err := t.latest.get(ctx, s.shape.Table.Contents, func() (time.Time, error) { return t.latestTime(ctx, s) })
	return latest, t.wrap("read", err)
}

func (t *Table[R]) latestTime(ctx context.Context, s *state) (time.Time, error) {
	type instant struct{ Seconds, Nanoseconds int64 }
	latest, err := database.Query[instant](ctx, t.db, fmt.Sprintf(
		"SELECT %s FROM (SELECT max(%s) AS _latest FROM %s HAVING count() > 0)",
		timeSQL("_latest", s.shape.Schema.Time), sqltext.Quote(s.shape.Schema.Roles().Time), t.name()))
	if len(latest) == 0 {
		return time.Time{}, err
	}
	return time.Unix(latest[0].Seconds, latest[0].Nanoseconds).UTC(), nil
}

// timeSQL selects a time as Unix seconds and nanoseconds, which hold one of any precision and year.
func timeSQL(at string, stored *column.Type) string {
	seconds := fmt.Sprintf("toDecimal128(toDateTime64(%s, %d), 9)", at, stored.Scale) // A DateTime converts to no decimal.
	return fmt.Sprintf("toInt64(%[1]s), toInt64((%[1]s - toInt64(%[1]s)) * 1000000000)", seconds)
}
