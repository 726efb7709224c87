package clickhouse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// The ledger is shared by a database's dimensions. Its engine has no version
// column, so the latest word is the one inserted last, whatever the hosts' clocks.
const (
	ledgerTable = "pinsync_resolved_letters"
	ledgerKey   = "ConsumerGroup, SourceTopic, SourcePartition, SourceOffset, SourceUnixMilli"
	ledgerDDL   = `(
    ConsumerGroup String,
    SourceTopic String,
    SourcePartition Int32,
    SourceOffset Int64,
    SourceUnixMilli Int64,
    Resolution String,
    ResolvedAt DateTime('UTC') DEFAULT now()
)
ENGINE = ReplacingMergeTree
ORDER BY (` + ledgerKey + ")"
)

type ledgerRow struct {
	ConsumerGroup   string
	SourceTopic     string
	SourcePartition int32
	SourceOffset    int64
	SourceUnixMilli int64
	Resolution      event.Resolution
}

// Resolutions implements ports.Ledger.
func (t *Table[R]) Resolutions(ctx context.Context, group string) (map[event.Origin]event.Resolution, error) {
	return t.resolutionsWhere(ctx, group, "true")
}

// ResolutionsOf implements ports.LedgerIndex, for any number of letters. It asks by
// partition and offset alone, since a topic's name comes from a header and has no bound.
func (t *Table[R]) ResolutionsOf(ctx context.Context, group string, letters []event.Origin) (map[event.Origin]event.Resolution, error) {
	// Sorted, a chunk is a narrow range of the table.
	sorted := slices.SortedFunc(slices.Values(letters), func(a, b event.Origin) int {
		return cmp.Or(cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Offset, b.Offset))
	})
	resolutions := map[event.Origin]event.Resolution{}
	for chunk := range slices.Chunk(sorted, keysPerQuery) {
		places := make([]string, len(chunk))
		for i, letter := range chunk {
			places[i] = fmt.Sprintf("(%d,%d)", letter.Partition, letter.Offset)
		}
		found, err := t.resolutionsWhere(ctx, group, "(SourcePartition, SourceOffset) IN ("+strings.Join(places, ",")+")")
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

func (t *Table[R]) resolutionsWhere(ctx context.Context, group, condition string) (map[event.Origin]event.Resolution, error) {
	rows, err := query[ledgerRow](ctx, t.db, fmt.Sprintf(
		"SELECT %[1]s, argMax(Resolution, _block_number) FROM %[2]s WHERE ConsumerGroup = %[3]s AND %[4]s GROUP BY %[1]s",
		ledgerKey, t.db.qualify(ledgerTable), textLiteral(group), condition))
	if err != nil {
		return nil, t.wrap("read the resolved letters of", err)
	}
	resolutions := make(map[event.Origin]event.Resolution, len(rows))
	for _, r := range rows {
		origin := event.Origin{Topic: r.SourceTopic, Partition: r.SourcePartition, Offset: r.SourceOffset, UnixMilli: r.SourceUnixMilli}
		resolutions[origin] = r.Resolution
	}
	return resolutions, nil
}

// Resolve implements ports.Ledger.
func (t *Table[R]) Resolve(ctx context.Context, group string, how event.Resolution, letters []event.Origin) error {
	rows := make([]ledgerRow, len(letters))
	for i, origin := range letters {
		rows[i] = ledgerRow{
			ConsumerGroup:   group,
			SourceTopic:     origin.Topic,
			SourcePartition: origin.Partition,
			SourceOffset:    origin.Offset,
			SourceUnixMilli: origin.UnixMilli,
			Resolution:      how,
		}
	}
	return t.wrap("resolve letters of", insert(ctx, t.db, ledgerTable, rows))
}
