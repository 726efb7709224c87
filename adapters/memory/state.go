package memory

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// state is what both stores have beside their rows and positions: a ledger, definitions, and their health.
type state struct {
	stateMu     sync.Mutex
	ledgers     map[groupKind]map[ledger.Key]ledger.Entry
	definitions map[string]definition.Record
	broken      error
}

type groupKind struct {
	group string
	kind  ledger.Kind
}

// place is that of every store, so a new one counts as the last one made again.
const place = "memory"

// Break has CheckShape return err, such as ports.ErrNotMigrated, until it is called with nil.
func (s *state) Break(err error) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	s.broken = err
}

// Migrate implements ports.Store. A store in memory is made with its tables.
func (s *state) Migrate(ctx context.Context) error { return ctx.Err() }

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
func (s *state) EntriesIn(ctx context.Context, group string, ranges []ledger.Range, kinds ...ledger.Kind) ([]ledger.Entry, error) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	var entries []ledger.Entry
	for _, kind := range kinds {
		for _, entry := range s.ledgers[groupKind{group, kind}] {
			if slices.ContainsFunc(ranges, func(r ledger.Range) bool { return r.Contains(entry.Origin) }) {
				entries = append(entries, entry)
			}
		}
	}
	return entries, ctx.Err()
}

// Extents implements ports.Ledger.
func (s *state) Extents(ctx context.Context, group string, ranges []ledger.Range, kinds ...ledger.Kind) ([]ledger.Range, error) {
	var extents []ledger.Range
	for _, r := range ranges {
		entries, err := s.EntriesIn(ctx, group, []ledger.Range{r}, kinds...)
		if err != nil {
			return nil, err
		}
		extent := ledger.Range{Topic: r.Topic, Partition: r.Partition, First: r.Last, Last: r.First}
		for _, entry := range entries {
			extent.First = min(extent.First, entry.Origin.Offset)
			extent.Last = max(extent.Last, entry.Origin.Offset)
		}
		if len(entries) > 0 {
			extents = append(extents, extent)
		}
	}
	return extents, ctx.Err()
}

// Forget implements ports.Ledger.
func (s *state) Forget(ctx context.Context, group string, keys []ledger.Key) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	for _, key := range keys {
		delete(s.ledgers[groupKind{group, key.Kind}], key)
	}
	return nil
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

// Definitions implements ports.Registry.
func (s *state) Definitions(ctx context.Context) (definition.Records, error) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	var records definition.Records
	for _, record := range s.definitions {
		record.Definition = maps.Clone(record.Definition)
		records = append(records, record)
	}
	return records, ctx.Err()
}

// Define implements ports.Registry.
func (s *state) Define(ctx context.Context, next definition.Record) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if s.definitions == nil {
		s.definitions = map[string]definition.Record{}
	}
	if next.Revision == s.definitions[next.Section].Revision+1 {
		next.Definition = maps.Clone(next.Definition)
		s.definitions[next.Section] = next
	}
	return nil
}
