// Package ledgerstore keeps the ledger of a database's dimensions.
package ledgerstore

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/event"
)

const lettersPerQuery = 4000

// Table holds the ledger. The latest word on a letter is the one that was inserted last.
var Table = catalog.SharedTable{
	Name: "pinsync_resolved_letters",
	Columns: `(
    ConsumerGroup String,
    SourceTopic String,
    SourcePartition Int32,
    SourceOffset Int64,
    SourceUnixMilli Int64,
    Resolution String,
    ResolvedAt DateTime('UTC') DEFAULT now()
)`,
	Row: reflect.TypeFor[row](),
	Key: "ConsumerGroup, SourceTopic, SourcePartition, SourceOffset, SourceUnixMilli",
}

type row struct {
	ConsumerGroup   string
	SourceTopic     string
	SourcePartition int32
	SourceOffset    int64
	SourceUnixMilli int64
	Resolution      event.Resolution
}

// All returns every resolved letter of a group.
func All(ctx context.Context, db *database.DB, group string) (map[event.Origin]event.Resolution, error) {
	return read(ctx, db, group, "true")
}

// Of returns those of letters that are resolved. It asks by partition and offset alone, since a
// topic's name comes from a header and has no bound.
func Of(ctx context.Context, db *database.DB, group string, letters []event.Origin) (map[event.Origin]event.Resolution, error) {
	// Sorted, a chunk is a narrow range of the table.
	sorted := slices.SortedFunc(slices.Values(letters), func(a, b event.Origin) int {
		return cmp.Or(cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Offset, b.Offset))
	})
	resolutions := map[event.Origin]event.Resolution{}
	for chunk := range slices.Chunk(sorted, lettersPerQuery) {
		places := make([]string, len(chunk))
		for i, letter := range chunk {
			places[i] = fmt.Sprintf("(%d,%d)", letter.Partition, letter.Offset)
		}
		found, err := read(ctx, db, group, "(SourcePartition, SourceOffset) IN ("+strings.Join(places, ",")+")")
		if err != nil {
			return nil, err
		}
		for _, letter := range chunk {
			if how, resolved := found[letter]; resolved {
				resolutions[letter] = how
			}
		}
	}
	return resolutions, nil
}

func read(ctx context.Context, db *database.DB, group, condition string) (map[event.Origin]event.Resolution, error) {
	found, err := database.Query[row](ctx, db, fmt.Sprintf(
		"SELECT %[1]s, argMax(Resolution, _block_number) FROM %[2]s WHERE ConsumerGroup = %[3]s AND %[4]s GROUP BY %[1]s",
		Table.Key, db.Qualify(Table.Name), sqltext.Text(group), condition))
	if err != nil {
		return nil, err
	}
	resolutions := make(map[event.Origin]event.Resolution, len(found))
	for _, r := range found {
		origin := event.Origin{Topic: r.SourceTopic, Partition: r.SourcePartition, Offset: r.SourceOffset, UnixMilli: r.SourceUnixMilli}
		resolutions[origin] = r.Resolution
	}
	return resolutions, nil
}

// Resolve records how letters were resolved.
func Resolve(ctx context.Context, db *database.DB, group string, how event.Resolution, letters []event.Origin) error {
	resolved := make([]row, len(letters))
	for i, origin := range letters {
		resolved[i] = row{
			ConsumerGroup:   group,
			SourceTopic:     origin.Topic,
			SourcePartition: origin.Partition,
			SourceOffset:    origin.Offset,
			SourceUnixMilli: origin.UnixMilli,
			Resolution:      how,
		}
	}
	return database.Insert(ctx, db, Table.Name, resolved)
}
