package ingest

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// Version returns that of row.
func (h *Handler[R]) Version(row *R) int64 { return (*row).Stamp().SourceVersion }

// Versions returns the version of each of keys that has a row.
func (h *Handler[R]) Versions(ctx context.Context, keys []audit.Key) (map[audit.Key]int64, error) {
	ids := make([]dimension.Key, len(keys))
	for i, key := range keys {
		ids[i] = dimension.Key(key)
	}
	stamps, err := h.Store.Stamps(ctx, ids)
	versions := make(map[audit.Key]int64, len(stamps))
	for id, stamp := range stamps {
		versions[audit.Key(id)] = stamp.SourceVersion
	}
	return versions, err
}
