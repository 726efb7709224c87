package replica

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// digestSeed is for this process only: a digest is never stored.
var digestSeed = maphash.MakeSeed()

// Key identifies record.
func (h *Handler) Key(record *handbook.Record) audit.Key { return auditKey(record.Key()) }

func auditKey(record handbook.Key) audit.Key {
	key := audit.Key{byte(record.Kind)}
	binary.BigEndian.PutUint64(key[1:], uint64(record.ID))
	return key
}

// ParseKey reads a Kafka key that is a record's id.
func (h *Handler) ParseKey(m *event.Message) (audit.Key, bool) {
	id, err := strconv.ParseInt(string(m.Key), 10, 64)
	return auditKey(handbook.Key{Kind: h.Kinds[m.Topic], ID: id}), err == nil
}

// Rule returns the rule by which the consumer picks a row.
func (h *Handler) Rule(context.Context) (audit.Rule, error) { return audit.ReplicaRule(), nil }

// AsStored has nothing to do, since a record is stored as it is.
func (h *Handler) AsStored(context.Context, []*handbook.Record) error { return nil }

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

// Scan gives every record to page, since few handbooks need a second shard.
func (h *Handler) Scan(ctx context.Context, _ *audit.Shard, page func([]handbook.Record) error) error {
	for _, kind := range handbook.Kinds() {
		if err := h.Store.Scan(ctx, kind, page); err != nil {
			return err
		}
	}
	return nil
}

// AuditReferences reports the records that refer to one which the replica lacks.
func (h *Handler) AuditReferences(ctx context.Context, report *audit.Report) error {
	return h.Scan(ctx, &audit.Shard{}, func(records []handbook.Record) error {
		wanted := map[audit.Key]bool{}
		for _, record := range records {
			for _, parent := range record.Parents() {
				wanted[auditKey(parent)] = true
			}
		}
		parents, err := h.Rows(ctx, slices.Collect(maps.Keys(wanted)))
		if err != nil {
			return err
		}
		for i := range parents {
			delete(wanted, h.Key(&parents[i]))
		}
		for _, record := range records {
			for _, parent := range record.Parents() {
				if wanted[auditKey(parent)] {
					report.Note(audit.Unresolved, func() string { return fmt.Sprintf("%s refers to %s", record.Key(), parent) })
				}
			}
		}
		return nil
	})
}
