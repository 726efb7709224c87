package memory

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// Read implements ports.Tx.
func (tx *Tx) Read(ctx context.Context, keys []handbook.Key) ([]handbook.Record, error) {
	return readRecords(tx.records, keys), ctx.Err()
}

// SyncedAt implements ports.Tx.
func (tx *Tx) SyncedAt(ctx context.Context, key handbook.Key) (time.Time, error) {
	at, _ := tx.syncedAt.get(key)
	return at, ctx.Err()
}

// ReadReferences implements ports.SaveTx. Transactions run one at a time, so no row lock is needed.
func (tx *Tx) ReadReferences(ctx context.Context, keys []handbook.Key) ([]handbook.Record, error) {
	if err := tx.checkWritable(ctx); err != nil {
		return nil, err
	}
	return readRecords(tx.records, keys), nil
}

// ReadNames implements ports.SaveTx.
func (tx *Tx) ReadNames(ctx context.Context, refs handbook.References) (handbook.Names, bool, error) {
	records, err := tx.ReadReferences(ctx, refs.Keys())
	if err != nil {
		return handbook.Names{}, false, err
	}
	names, refusal := handbook.Resolve(refs, handbook.References{}, records)
	return names, refusal == nil, nil
}

// LimitLockWaits implements ports.Tx.
func (tx *Tx) LimitLockWaits(ctx context.Context, limit time.Duration) error {
	tx.lockTimeout = limit
	return tx.checkWritable(ctx)
}

// Lock implements ports.Tx. It waits only for the records given to [Store.Hold].
func (tx *Tx) Lock(ctx context.Context, ceilings handbook.Ceilings) ([]handbook.Head, error) {
	if err := tx.checkWritable(ctx); err != nil {
		return nil, err
	}
	var heads []handbook.Head
	for _, record := range tx.records.pick(slices.Collect(maps.Keys(ceilings)), handbook.Key.Compare) {
		if record.Version <= ceilings[record.Key()] {
			if err := tx.waitFor(ctx, record.Key()); err != nil {
				return nil, fmt.Errorf("lock %s: %w", record.Key(), err)
			}
		}
		heads = append(heads, record.Head())
	}
	return heads, nil
}

func (tx *Tx) waitFor(ctx context.Context, key handbook.Key) error {
	released := tx.store.holderOf(key)
	if released == nil {
		return nil
	}
	select {
	case <-released:
		return nil
	case <-time.After(tx.lockTimeout):
		return ports.ErrLockWait
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Write implements ports.Tx.
func (tx *Tx) Write(ctx context.Context, inserts, updates []handbook.Record, guard handbook.Guard) error {
	if err := tx.checkWritable(ctx); err != nil {
		return err
	}
	for _, record := range inserts {
		if _, exists := tx.records.get(record.Key()); exists {
			return fmt.Errorf("%w: %s exists", ports.ErrConflict, record.Key())
		}
		if err := tx.put(record); err != nil {
			return err
		}
	}
	for _, record := range updates {
		stored, exists := tx.records.get(record.Key())
		if !exists || stored.Version > record.Version && guard != handbook.Unguarded {
			return fmt.Errorf("%w: %s is missing or newer", ports.ErrConflict, record.Key())
		}
		if err := tx.put(record); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) put(record handbook.Record) error {
	if err := tx.store.judge(record); err != nil {
		return err
	}
	tx.records.put(record.Key(), cloneRecord(record))
	tx.syncedAt.put(record.Key(), time.Now())
	return nil
}

// Screen implements ports.Tx.
func (tx *Tx) Screen(ctx context.Context, choices []ports.Choice) ([]ports.Refusal, error) {
	if err := tx.checkWritable(ctx); err != nil {
		return nil, err
	}
	var refusals []ports.Refusal
	for c, choice := range choices {
		for s, snapshot := range choice.Snapshots {
			err := tx.store.judge(snapshot)
			if err == nil {
				break
			}
			_, refused := errors.AsType[*event.Defect](err)
			_, objected := errors.AsType[*ports.Objection](err)
			if !refused && !objected {
				return nil, err
			}
			refusals = append(refusals, ports.Refusal{Choice: c, Snapshot: s, Err: err})
		}
	}
	return refusals, nil
}

// Marked implements ports.Tx.
func (tx *Tx) Marked(ctx context.Context, marks []handbook.Mark) (handbook.Inbox, error) {
	inbox := handbook.Inbox{}
	for _, mark := range marks {
		if _, ok := tx.marks.get(mark); ok {
			inbox[mark] = 0
		}
	}
	return inbox, ctx.Err()
}

// Mark implements ports.Tx.
func (tx *Tx) Mark(ctx context.Context, marks []handbook.Mark) error {
	if err := tx.checkWritable(ctx); err != nil {
		return err
	}
	now := time.Now()
	for _, mark := range marks {
		tx.marks.put(mark, now)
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
	for _, text := range []**string{&r.ShortName, &r.Code, &r.Symbol} {
		*text = clonePointer(*text)
	}
	for _, id := range []**int64{&r.DefaultCurrencyID, &r.DefaultLanguageID, &r.CountryID, &r.RegionID} {
		*id = clonePointer(*id)
	}
	return r
}

func clonePointer[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
