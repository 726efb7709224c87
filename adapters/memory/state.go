package memory

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// state is what both stores have beside their rows and positions: a ledger, and their health.
type state struct {
	stateMu sync.Mutex
	ledgers map[groupKind]map[ledger.Key]ledger.Entry
	broken  error
}

type groupKind struct {
	group string
	kind  ledger.Kind
}

// Break has CheckShape return err, such as ports.ErrNotMigrated, until it is called with nil.
func (s *state) Break(err error) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	s.broken = err
}

// CheckShape implements ports.Store.
func (s *state) CheckShape(ctx context.Context) error {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if s.broken != nil {
		return s.broken
	}
	return ctx.Err()
}

// Warnings implements ports.Store. There is nothing to tune, and so nothing to warn of.
func (s *state) Warnings(ctx context.Context) ([]ports.Warning, error) { return nil, ctx.Err() }

// Entries implements ports.Ledger.
func (s *state) Entries(ctx context.Context, group string, kind ledger.Kind) ([]ledger.Entry, error) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	return slices.Collect(maps.Values(s.ledgers[groupKind{group, kind}])), ctx.Err()
}

// EntriesIn implements ports.Ledger.
func (s *state) EntriesIn(ctx context.Context, group string, kind ledger.Kind, ranges []ledger.Range) ([]ledger.Entry, error) {
	entries, err := s.Entries(ctx, group, kind)
	return slices.DeleteFunc(entries, func(entry ledger.Entry) bool {
		return !slices.ContainsFunc(ranges, func(r ledger.Range) bool { return r.Contains(entry.Origin) })
	}), err
}

// Record implements ports.Ledger.
func (s *state) Record(ctx context.Context, group string, entries []ledger.Entry) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if s.ledgers == nil {
		s.ledgers = map[groupKind]map[ledger.Key]ledger.Entry{}
	}
	for _, entry := range entries {
		key := groupKind{group, entry.Kind}
		if s.ledgers[key] == nil {
			s.ledgers[key] = map[ledger.Key]ledger.Entry{}
		}
		s.ledgers[key][entry.Key] = entry
	}
	return nil
}
