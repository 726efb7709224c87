package ingest

import (
	"context"
	"errors"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/operate"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// Print returns what an audit compares of row.
func (h *Handler[R]) Print(row *R) audit.Print {
	stamp := (*row).Stamp()
	snapshot := audit.Print{
		Key: audit.Key((*row).Key()), Version: audit.Version{stamp.SourceVersion},
		Time: stamp.UpsertedAt.UnixNano(), Digest: h.mapper().Digest(row),
	}
	if record, declared := any(row).(*dimension.Record); declared {
		snapshot.Omitted = uint64(record.Omitted)
	}
	return snapshot
}

// Omit readies a scanned row for comparison with an event that left some columns to their defaults.
func (h *Handler[R]) Omit(row *R, omitted uint64) {
	if record, declared := any(row).(*dimension.Record); declared {
		*record = record.Omitting(dimension.ColumnSet(omitted))
	}
}

// Restamp gives row a time that beats after, so that it also survives a merge.
func (h *Handler[R]) Restamp(row *R, after time.Time) error {
	if h.mapper().Restamp(row, after); !(*row).Stamp().UpsertedAt.After(after) {
		return errors.New("its Stamp's time is not a time.Time field, so it cannot be made later")
	}
	return nil
}

func (h *Handler[R]) mapper() ports.RowMapper[R] {
	if mapper, ok := h.Store.(ports.RowMapper[R]); ok {
		return mapper
	}
	return exportedFields[R]{}
}

// Describe names an entity, as in "developer 0b9c…".
func (h *Handler[R]) Describe(key audit.Key) string {
	return h.Reporter.Name + " " + dimension.Key(key).String()
}

// Count returns the number of entities.
func (h *Handler[R]) Count(ctx context.Context, _ string) (int64, error) { return h.Store.Count(ctx) }

// Rows returns the stored rows of keys.
func (h *Handler[R]) Rows(ctx context.Context, keys []audit.Key) ([]R, error) {
	ids := make([]dimension.Key, len(keys))
	for i, key := range keys {
		ids[i] = dimension.Key(key)
	}
	return h.Store.Latest(ctx, ids...)
}

// Scan gives every row to page.
func (h *Handler[R]) Scan(ctx context.Context, _ *operate.Report, page func([]R) error) error {
	return h.Store.Scan(ctx, page)
}
