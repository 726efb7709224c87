package clickhouse

import (
	"context"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/ledgerstore"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// Entries implements ports.Ledger.
func (t *Table[R]) Entries(ctx context.Context, group string, kind ledger.Kind) ([]ledger.Entry, error) {
	if _, err := t.readable(ctx); err != nil {
		return nil, t.wrap("read the ledger of", err)
	}
	entries, err := ledgerstore.Entries(ctx, t.db, group, kind)
	return entries, t.wrap("read the ledger of", err)
}

// EntriesIn implements ports.Ledger.
func (t *Table[R]) EntriesIn(ctx context.Context, group string, kind ledger.Kind, ranges []ledger.Range) ([]ledger.Entry, error) {
	if _, err := t.readable(ctx); err != nil {
		return nil, t.wrap("read the ledger of", err)
	}
	entries, err := ledgerstore.EntriesIn(ctx, t.db, group, kind, ranges)
	return entries, t.wrap("read the ledger of", err)
}

// Record implements ports.Ledger.
func (t *Table[R]) Record(ctx context.Context, group string, entries []ledger.Entry) error {
	if _, err := t.readable(ctx); err != nil {
		return t.wrap("write the ledger of", err)
	}
	return t.wrap("write the ledger of", ledgerstore.Record(ctx, t.db, group, entries))
}
