package app

import (
	"context"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// store folds items and inserts the winners. Consuming needs no look-up, since
// the table keeps the latest row whatever the order of inserts.
func (t *table[R]) store(ctx context.Context, items []*item[R], how write) (done written, err error) {
	for _, it := range items {
		it.outcome = event.Applied
	}
	if how.purpose == replaying || how.purpose == rehearsing {
		if items, err = t.dropStale(ctx, items); err != nil {
			return written{}, err
		}
	}
	rows := make([]R, len(items))
	for i, it := range items {
		rows[i] = it.row
	}
	winners := dimension.Fold(rows)
	if len(winners) == 0 || how.purpose == rehearsing {
		return written{}, nil
	}

	ctx, end := t.observer.Span(ctx, t.name, "insert", nil)
	defer func() { end(err) }()
	insert := func(winners []int) error {
		block := make([]R, len(winners))
		for i, winner := range winners {
			block[i] = rows[winner]
		}
		return t.db.Insert(ctx, block)
	}
	var refused bool
	err = isolate(winners, insert, func(winner int, defect *event.Defect) {
		items[winner].setAside(defect)
		refused = true
	})
	if err == nil && refused {
		// A snapshot that a refused one had superseded now gets its turn.
		return written{}, errSetAside
	}
	return written{rows: len(winners)}, err
}

// dropStale lets a replay report what it did not change.
func (t *table[R]) dropStale(ctx context.Context, items []*item[R]) ([]*item[R], error) {
	keys := make([]dimension.Key, len(items))
	for i, it := range items {
		keys[i] = it.row.Key()
	}
	stored, err := t.db.Latest(ctx, keys...)
	if err != nil {
		return nil, err
	}
	stamps := make(map[dimension.Key]dimension.Stamp, len(stored))
	for _, row := range stored {
		stamps[row.Key()] = row.Stamp()
	}
	for _, it := range items {
		if stamp, ok := stamps[it.row.Key()]; ok && it.row.Stamp().Compare(stamp) <= 0 {
			it.outcome = event.Stale
		}
	}
	return slices.DeleteFunc(slices.Clone(items), func(it *item[R]) bool { return it.outcome == event.Stale }), nil
}
