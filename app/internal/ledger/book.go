// Package ledger keeps what operators and consumers have decided about a stream's
// events. It all lives in the store's ports.Ledger, so that it is backed up and
// restored with the copy: the resolved letters under the group's name, and each sort
// of note under that name and a suffix.
package ledger

import (
	"context"
	"errors"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

const (
	overruledSuffix   = "#overruled"
	correctionsSuffix = "#corrections"
	startsSuffix      = "#starts"
	lossesSuffix      = "#losses"
	skippedSuffix     = "#skipped"
	waitingSuffix     = "#waiting"

	// chunk bounds the entries of one statement.
	chunk = 5000
)

// Book is one group's part of a ledger.
type Book struct {
	Ledger ports.Ledger
	Group  string
}

// Resolutions returns every resolved letter.
func (b Book) Resolutions(ctx context.Context) (map[event.Origin]event.Resolution, error) {
	return b.Ledger.Resolutions(ctx, b.Group)
}

// Lookup returns at least those of letters that are resolved.
type Lookup func(ctx context.Context, letters []event.Origin) (map[event.Origin]event.Resolution, error)

// NewLookup returns a Lookup for one command. Without an index it reads the ledger once.
func (b Book) NewLookup() Lookup {
	var all map[event.Origin]event.Resolution
	return func(ctx context.Context, letters []event.Origin) (_ map[event.Origin]event.Resolution, err error) {
		if index, ok := b.Ledger.(ports.LedgerIndex); ok {
			return index.ResolutionsOf(ctx, b.Group, letters)
		}
		if all == nil {
			all, err = b.Resolutions(ctx)
		}
		return all, err
	}
}

// Resolve records how letters were resolved.
func (b Book) Resolve(ctx context.Context, how event.Resolution, letters []event.Origin) error {
	return b.write(ctx, "", how, letters)
}

// Overruled returns the events that neither the consumer nor an audit may count.
func (b Book) Overruled(ctx context.Context) (map[event.Origin]bool, error) {
	return b.read(ctx, overruledSuffix, "overruled")
}

// Overrule adds events to Overruled.
func (b Book) Overrule(ctx context.Context, events []event.Origin) error {
	return b.write(ctx, overruledSuffix, "overruled", events)
}

// Skipped returns the events that the consumer is to dead-letter.
func (b Book) Skipped(ctx context.Context) (map[event.Origin]bool, error) {
	return b.read(ctx, skippedSuffix, "skipped")
}

// Skip adds an event to Skipped.
func (b Book) Skip(ctx context.Context, origin event.Origin) error {
	return b.write(ctx, skippedSuffix, "skipped", []event.Origin{origin})
}

// Stragglers returns the records of the dead-letter topic that were still unresolved when
// the bookmark moved past them.
func (b Book) Stragglers(ctx context.Context) (map[event.Origin]bool, error) {
	return b.read(ctx, waitingSuffix, "waiting")
}

// SetStragglers adds records to Stragglers, and removes others.
func (b Book) SetStragglers(ctx context.Context, add, remove []event.Origin) error {
	return errors.Join(b.write(ctx, waitingSuffix, "waiting", add), b.write(ctx, waitingSuffix, "resolved", remove))
}

// read returns the entries under suffix whose resolution is word.
func (b Book) read(ctx context.Context, suffix string, word event.Resolution) (map[event.Origin]bool, error) {
	entries, err := b.Ledger.Resolutions(ctx, b.Group+suffix)
	found := map[event.Origin]bool{}
	for origin, said := range entries {
		if said == word {
			found[origin] = true
		}
	}
	return found, err
}

func (b Book) write(ctx context.Context, suffix string, word event.Resolution, entries []event.Origin) error {
	for some := range slices.Chunk(entries, chunk) {
		if err := b.Ledger.Resolve(ctx, b.Group+suffix, word, some); err != nil {
			return err
		}
	}
	return nil
}
