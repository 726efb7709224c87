// Package ledgerstore keeps the ledger of a database's dimensions.
package ledgerstore

import (
	"context"
	"reflect"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// keyColumns hold a group and a ledger.Key, and valueColumns the rest of an entry.
const (
	keyColumns   = "ConsumerGroup, Kind, SourceTopic, SourcePartition, SourceOffset, SourceUnixMilli, SourceTopicId, RecordId, RecordVersion"
	valueColumns = "Resolution, EndOffset, Closed"
)

// Table holds the ledger. Of the rows with one key, the one that was inserted last counts. A row
// that was Copied from the old table counts only if there is no other, and no merge lets it replace
// one, since Copied is in the sorting key.
//
// A row that is Forgotten is a tombstone. Old parts are merged by force, so what it hides is gone
// long before it expires. A Copied one stays, since the copy's receipt counts it.
var Table = catalog.SharedTable{
	Name: "pinsync_ledger",
	Columns: `(
    ConsumerGroup String,
    Kind String,
    SourceTopic String,
    SourcePartition Int32,
    SourceOffset Int64,
    SourceUnixMilli Int64,
    SourceTopicId UUID,
    RecordId UUID,
    RecordVersion Int64,
    Resolution String,
    EndOffset Int64,
    Closed Bool,
    Copied Bool,
    Forgotten Bool,
    ResolvedAt DateTime('UTC') DEFAULT now()
)`,
	Row:      reflect.TypeFor[row](),
	Key:      keyColumns + ", Copied",
	TTL:      "ResolvedAt + toIntervalDay(7) WHERE Forgotten AND NOT Copied",
	Settings: "min_age_to_force_merge_seconds = 3600",
}

type row struct {
	ConsumerGroup   string
	Kind            ledger.Kind
	SourceTopic     string
	SourcePartition int32
	SourceOffset    int64
	SourceUnixMilli int64
	SourceTopicID   uuid.UUID `ch:"SourceTopicId"`
	RecordID        uuid.UUID `ch:"RecordId"`
	RecordVersion   int64
	Resolution      event.Resolution
	EndOffset       int64
	Closed          bool
	Copied          bool
	Forgotten       bool
}

func rowOf(group string, e ledger.Entry) row {
	return row{
		ConsumerGroup:   group,
		Kind:            e.Kind,
		SourceTopic:     e.Origin.Topic,
		SourcePartition: e.Origin.Partition,
		SourceOffset:    e.Origin.Offset,
		SourceUnixMilli: e.Origin.UnixMilli,
		SourceTopicID:   e.TopicID,
		RecordID:        e.Record,
		RecordVersion:   e.Version,
		Resolution:      e.Resolution,
		EndOffset:       e.End,
		Closed:          e.Closed,
	}
}

func (r row) entry() ledger.Entry {
	origin := event.Origin{Topic: r.SourceTopic, Partition: r.SourcePartition, Offset: r.SourceOffset, UnixMilli: r.SourceUnixMilli}
	return ledger.Entry{
		Key:        ledger.Key{Kind: r.Kind, Origin: origin, TopicID: r.SourceTopicID, Record: r.RecordID, Version: r.RecordVersion},
		Resolution: r.Resolution,
		End:        r.EndOffset,
		Closed:     r.Closed,
	}
}

// Record stores entries.
func Record(ctx context.Context, db *database.DB, group string, entries []ledger.Entry) error {
	batch := make([]row, len(entries))
	for i, e := range entries {
		batch[i] = rowOf(group, e)
	}
	return database.Insert(ctx, db, Table.Name, batch)
}

// Forget hides the entries with keys behind tombstones, which needs no right but INSERT.
func Forget(ctx context.Context, db *database.DB, group string, keys []ledger.Key) error {
	copied, err := copiedKeys(ctx, db, group, keys)
	if err != nil {
		return err
	}
	var batch []row
	for _, key := range keys {
		tombstone := rowOf(group, ledger.Entry{Key: key})
		tombstone.Forgotten = true
		batch = append(batch, tombstone)
		if copied[key] {
			tombstone.Copied = true
			batch = append(batch, tombstone)
		}
	}
	return database.Insert(ctx, db, Table.Name, batch)
}
