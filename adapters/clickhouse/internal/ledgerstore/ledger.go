// Package ledgerstore keeps the ledger of a database's dimensions.
package ledgerstore

import (
	"context"
	"fmt"
	"reflect"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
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
    ResolvedAt DateTime('UTC') DEFAULT now()
)`,
	Row: reflect.TypeFor[row](),
	Key: keyColumns + ", Copied",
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
}

// Record stores entries.
func Record(ctx context.Context, db *database.DB, group string, entries []ledger.Entry) error {
	batch := make([]row, len(entries))
	for i, e := range entries {
		batch[i] = row{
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
	return database.Insert(ctx, db, Table.Name, batch)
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

// Entries returns a group's entries of one kind.
func Entries(ctx context.Context, db *database.DB, group string, kind ledger.Kind) ([]ledger.Entry, error) {
	return read(ctx, db, group, kind, "true")
}

// EntriesIn returns those of Entries that lie in ranges, which do not overlap.
func EntriesIn(ctx context.Context, db *database.DB, group string, kind ledger.Kind, ranges []ledger.Range) ([]ledger.Entry, error) {
	var entries []ledger.Entry
	for _, condition := range rangeConditions(ranges) {
		found, err := read(ctx, db, group, kind, condition)
		if err != nil {
			return nil, err
		}
		entries = append(entries, found...)
	}
	return entries, nil
}

func read(ctx context.Context, db *database.DB, group string, kind ledger.Kind, condition string) ([]ledger.Entry, error) {
	found, err := database.Query[row](ctx, db, fmt.Sprintf(`SELECT %[1]s, latest.1, latest.2, latest.3 FROM (
		SELECT %[1]s, argMax((%[2]s), (NOT Copied, _block_number)) AS latest FROM %[3]s
		WHERE ConsumerGroup = %[4]s AND Kind = %[5]s AND (%[6]s) GROUP BY %[1]s)`,
		keyColumns, valueColumns, db.Qualify(Table.Name), sqltext.Text(group), sqltext.Text(string(kind)), condition))
	if err != nil {
		return nil, err
	}
	entries := make([]ledger.Entry, len(found))
	for i, r := range found {
		entries[i] = r.entry()
	}
	return entries, nil
}
