package clickhouse

import (
	"context"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/ledgerstore"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Resolutions implements ports.Ledger.
func (t *Table[R]) Resolutions(ctx context.Context, group string) (map[event.Origin]event.Resolution, error) {
	resolutions, err := ledgerstore.All(ctx, t.db, group)
	return resolutions, t.wrap("read the resolved letters of", err)
}

// ResolutionsOf implements ports.LedgerIndex, for any number of letters.
func (t *Table[R]) ResolutionsOf(ctx context.Context, group string, letters []event.Origin) (map[event.Origin]event.Resolution, error) {
	resolutions, err := ledgerstore.Of(ctx, t.db, group, letters)
	return resolutions, t.wrap("read the resolved letters of", err)
}

// Resolve implements ports.Ledger.
func (t *Table[R]) Resolve(ctx context.Context, group string, how event.Resolution, letters []event.Origin) error {
	return t.wrap("resolve letters of", ledgerstore.Resolve(ctx, t.db, group, how, letters))
}
