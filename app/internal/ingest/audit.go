package ingest

import (
	"context"

	"github.com/pin-chessboard/pinsync/app/internal/operate"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// Print returns what an audit compares of row.
func (h *Handler[R]) Print(row *R) audit.Print {
	stamp := (*row).Stamp()
	return audit.Print{
		Key: audit.Key((*row).Key()), Version: audit.Version{stamp.UpsertedAt.UnixNano(), stamp.SourceVersion}, Digest: operate.Digest(row),
	}
}

// Describe names an entity, as in "developer 0b9c…".
func (h *Handler[R]) Describe(key audit.Key) string {
	return h.Reporter.Name + " " + dimension.Key(key).String()
}

// Count returns the number of entities.
func (h *Handler[R]) Count(ctx context.Context, _ string) (int64, error) { return h.Store.Count(ctx) }

// Scan gives every row to page.
func (h *Handler[R]) Scan(ctx context.Context, _ *operate.Report, page func([]R) error) error {
	return h.Store.Scan(ctx, page)
}
