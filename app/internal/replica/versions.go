package replica

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// Version returns that of record.
func (h *Handler) Version(record *handbook.Record) int64 { return record.Version }

// Versions returns the version of each of keys that has a record.
func (h *Handler) Versions(ctx context.Context, keys []audit.Key) (map[audit.Key]int64, error) {
	records, err := h.Rows(ctx, keys)
	versions := make(map[audit.Key]int64, len(records))
	for i := range records {
		versions[h.Key(&records[i])] = records[i].Version
	}
	return versions, err
}
