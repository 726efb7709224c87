package replica

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/maphash"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// digestSeed is for this process only: a digest is never stored.
var digestSeed = maphash.MakeSeed()

// Key identifies record.
func (h *Handler) Key(record *handbook.Record) audit.Key {
	key := audit.Key{byte(record.Kind)}
	binary.BigEndian.PutUint64(key[1:], uint64(record.ID))
	return key
}

// Fingerprint returns what an audit compares of record. No column is left to a default.
func (h *Handler) Fingerprint(record *handbook.Record, _ dimension.ColumnSet) audit.Fingerprint {
	return audit.Fingerprint{Key: h.Key(record), Version: record.Version, Digest: record.Digest(digestSeed)}
}

// Describe names a record, as in "city 7".
func (h *Handler) Describe(key audit.Key) string { return recordKey(key).String() }

func recordKey(key audit.Key) handbook.Key {
	return handbook.Key{Kind: handbook.Kind(key[0]), ID: int64(binary.BigEndian.Uint64(key[1:]))}
}

// Count returns the number of records of topic's kind.
func (h *Handler) Count(ctx context.Context, topic string) (int64, error) {
	return h.Store.Count(ctx, h.Kinds[topic])
}

// Rows returns the stored records of keys.
func (h *Handler) Rows(ctx context.Context, keys []audit.Key) (records []handbook.Record, err error) {
	wanted := make([]handbook.Key, len(keys))
	for i, key := range keys {
		wanted[i] = recordKey(key)
	}
	err = h.Store.View(ctx, func(ctx context.Context, tx ports.Tx) (err error) {
		records, err = tx.Read(ctx, wanted)
		return err
	})
	return records, err
}

// Scan reads parents before their children, to notice unresolved references.
func (h *Handler) Scan(ctx context.Context, report *audit.Report, page func([]handbook.Record) error) error {
	parents := map[handbook.Key]bool{}
	for _, kind := range []handbook.Kind{handbook.Currency, handbook.Country, handbook.Region, handbook.City} {
		err := h.Store.Scan(ctx, kind, func(records []handbook.Record) error {
			for _, record := range records {
				if kind != handbook.City {
					parents[record.Key()] = true
				}
				for _, parent := range record.Parents() {
					if !parents[parent] {
						report.Note(audit.Unresolved, func() string { return fmt.Sprintf("%s refers to %s", record.Key(), parent) })
					}
				}
			}
			return page(records)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
