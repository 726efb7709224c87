package clickhouse

import (
	"context"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/ledgerstore"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// Entries implements ports.Ledger.
func (t *Table[R]) Entries(ctx context.Context, group string, kind ledger.Kind) ([]ledger.Entry, error) {
	if _, err := t.readable(ctx); err != nil {
		return nil, t.wrap("read the ledger of", err)
	}
	question := ledgerstore.KindQuestion{Group: group, Kind: kind}
	answers, err := t.rounds.entries.Ask(ctx, group+" "+string(kind), question)
	return slices.Clone(answers[question]), t.wrap("read the ledger of", err)
}

// EntriesIn implements ports.Ledger.
func (t *Table[R]) EntriesIn(ctx context.Context, group string, ranges []ledger.Range, kinds ...ledger.Kind) ([]ledger.Entry, error) {
	if _, err := t.readable(ctx); err != nil {
		return nil, t.wrap("read the ledger of", err)
	}
	entries, err := ledgerstore.EntriesIn(ctx, t.db, group, ranges, kinds)
	return entries, t.wrap("read the ledger of", err)
}

// Extents implements ports.Ledger.
func (t *Table[R]) Extents(ctx context.Context, group string, ranges []ledger.Range, kinds ...ledger.Kind) ([]ledger.Range, error) {
	if _, err := t.readable(ctx); err != nil {
		return nil, t.wrap("read the ledger of", err)
	}
	var extents []ledger.Range
	for _, question := range ledgerstore.RangeQuestions(group, ranges, kinds) {
		answers, err := t.rounds.extents.Ask(ctx, group, question)
		if err != nil {
			return nil, t.wrap("read the ledger of", err)
		}
		extents = append(extents, answers[group]...)
	}
	return extents, nil
}

// Forget implements ports.Ledger. The entries' space is freed a week later.
func (t *Table[R]) Forget(ctx context.Context, group string, keys []ledger.Key) error {
	if _, err := t.readable(ctx); err != nil {
		return t.wrap("write the ledger of", err)
	}
	return t.wrap("write the ledger of", ledgerstore.Forget(ctx, t.db, group, keys))
}

// Record implements ports.Ledger.
func (t *Table[R]) Record(ctx context.Context, group string, entries []ledger.Entry) error {
	if _, err := t.readable(ctx); err != nil {
		return t.wrap("write the ledger of", err)
	}
	return t.wrap("write the ledger of", ledgerstore.Record(ctx, t.db, group, entries))
}
