// Package state is what a stream knows of its store beside the rows: whether it may be used,
// its positions, and its ledger.
package state

import (
	"context"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// entriesPerWrite bounds the entries of one statement.
const entriesPerWrite = 5000

// Group is one consumer group's positions and ledger in a store.
type Group struct {
	Store ports.Store
	Name  string
}

// Positions returns the next offset to read in each partition.
func (g Group) Positions(ctx context.Context) (event.Positions, error) {
	return g.Store.Positions(ctx, g.Name)
}

// SavePositions sets the positions of some partitions.
func (g Group) SavePositions(ctx context.Context, positions event.Positions) error {
	return g.Store.SavePositions(ctx, g.Name, positions)
}

// Entries returns every entry of the given kinds.
func (g Group) Entries(ctx context.Context, kinds ...ledger.Kind) ([]ledger.Entry, error) {
	var all []ledger.Entry
	for _, kind := range kinds {
		entries, err := g.Store.Entries(ctx, g.Name, kind)
		if err != nil {
			return nil, fmt.Errorf("read the ledger: %w", err)
		}
		all = append(all, entries...)
	}
	return all, nil
}

// EntriesIn returns the entries of kinds that lie in ranges.
func (g Group) EntriesIn(ctx context.Context, ranges []ledger.Range, kinds ...ledger.Kind) ([]ledger.Entry, error) {
	if len(ranges) == 0 {
		return nil, nil
	}
	entries, err := g.Store.EntriesIn(ctx, g.Name, ranges, kinds...)
	if err != nil {
		return nil, fmt.Errorf("read the ledger: %w", err)
	}
	return entries, nil
}

// Extents narrows each of ranges to its first and last entry of kinds.
func (g Group) Extents(ctx context.Context, ranges []ledger.Range, kinds ...ledger.Kind) ([]ledger.Range, error) {
	if len(ranges) == 0 {
		return nil, nil
	}
	extents, err := g.Store.Extents(ctx, g.Name, ranges, kinds...)
	if err != nil {
		return nil, fmt.Errorf("read the ledger: %w", err)
	}
	return extents, nil
}

// Forget removes any number of entries.
func (g Group) Forget(ctx context.Context, keys ...ledger.Key) error {
	for some := range slices.Chunk(keys, entriesPerWrite) {
		if err := g.Store.Forget(ctx, g.Name, some); err != nil {
			return fmt.Errorf("prune the ledger: %w", err)
		}
	}
	return nil
}

// Record writes any number of entries, in order.
func (g Group) Record(ctx context.Context, entries ...ledger.Entry) error {
	for some := range slices.Chunk(entries, entriesPerWrite) {
		if err := g.Store.Record(ctx, g.Name, some); err != nil {
			return fmt.Errorf("write the ledger: %w", err)
		}
	}
	return nil
}

// Losses tells which of the offsets that retention has removed were never stored.
func (g Group) Losses(ctx context.Context, removed ...event.Span) (ledger.Losses, error) {
	// Read the positions now, or events that were stored and then removed would look lost.
	// Read them before the ledger, since a consumer records a loss before it moves past it.
	stored, err := g.Store.FurthestPositions(ctx, g.Name)
	if err != nil {
		return ledger.Losses{}, err
	}
	starts, err := g.Entries(ctx, ledger.Start)
	if err != nil {
		return ledger.Losses{}, err
	}
	known, err := g.Entries(ctx, ledger.Loss)
	if err != nil {
		return ledger.Losses{}, err
	}
	return ledger.FindLosses(removed, ledger.WithStarts(stored, starts), known), nil
}
