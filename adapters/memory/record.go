package memory

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// Read implements ports.Tx.
func (tx *Tx) Read(ctx context.Context, keys []handbook.Key) ([]handbook.Record, error) {
	return readRecords(tx.records, keys), ctx.Err()
}

// Share implements ports.Tx. Transactions run one at a time, so no row lock is needed.
func (tx *Tx) Share(ctx context.Context, keys []handbook.Key) ([]handbook.Record, error) {
	if err := tx.checkWritable(ctx); err != nil {
		return nil, err
	}
	return readRecords(tx.records, keys), nil
}

// Lock implements ports.Tx.
func (tx *Tx) Lock(ctx context.Context, keys []handbook.Key) ([]handbook.Head, error) {
	if err := tx.checkWritable(ctx); err != nil {
		return nil, err
	}
	var heads []handbook.Head
	for _, record := range tx.records.pick(keys, handbook.Key.Compare) {
		heads = append(heads, handbook.Head{Key: record.Key(), Version: record.Version, Name: record.Name})
	}
	return heads, nil
}

// Insert implements ports.Tx.
func (tx *Tx) Insert(ctx context.Context, records []handbook.Record) error {
	if err := tx.checkWritable(ctx); err != nil {
		return err
	}
	for _, record := range records {
		if _, exists := tx.records.get(record.Key()); exists {
			return fmt.Errorf("%w: %s exists", ports.ErrConflict, record.Key())
		}
		tx.records.put(record.Key(), cloneRecord(record))
	}
	return nil
}

// Update implements ports.Tx.
func (tx *Tx) Update(ctx context.Context, records []handbook.Record) error {
	if err := tx.checkWritable(ctx); err != nil {
		return err
	}
	for _, record := range records {
		if stored, exists := tx.records.get(record.Key()); exists && stored.Version > record.Version {
			return fmt.Errorf("%w: %s is newer", ports.ErrConflict, record.Key())
		}
	}
	return tx.Overwrite(ctx, records)
}

// Overwrite implements ports.Overwriter.
func (tx *Tx) Overwrite(ctx context.Context, records []handbook.Record) error {
	if err := tx.checkWritable(ctx); err != nil {
		return err
	}
	for _, record := range records {
		if _, exists := tx.records.get(record.Key()); !exists {
			return fmt.Errorf("%w: %s is missing", ports.ErrConflict, record.Key())
		}
		tx.records.put(record.Key(), cloneRecord(record))
	}
	return nil
}

func readRecords(from rows[handbook.Key, handbook.Record], keys []handbook.Key) []handbook.Record {
	records := from.pick(keys, handbook.Key.Compare)
	for i, record := range records {
		records[i] = cloneRecord(record)
	}
	return records
}

// cloneRecord keeps a caller's pointers out of the store, as a database would.
func cloneRecord(r handbook.Record) handbook.Record {
	r.ShortName, r.Code, r.Symbol = clonePointer(r.ShortName), clonePointer(r.Code), clonePointer(r.Symbol)
	r.DefaultCurrencyID, r.DefaultLanguageID = clonePointer(r.DefaultCurrencyID), clonePointer(r.DefaultLanguageID)
	r.CountryID, r.RegionID = clonePointer(r.CountryID), clonePointer(r.RegionID)
	return r
}

func clonePointer[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
