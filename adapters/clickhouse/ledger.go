package clickhouse

import (
	"context"
	"fmt"
	"reflect"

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

func ledgerColumns() layout { return layoutOf(reflect.TypeFor[ledgerRow]()) }

// Resolutions implements ports.Ledger.
func (t *Table[R]) Resolutions(ctx context.Context, group string) (map[event.Origin]event.Resolution, error) {
	rows, err := query[ledgerRow](ctx, t.db, ledgerColumns(), fmt.Sprintf(
		"SELECT %[1]s, argMax(Resolution, _block_number) FROM %[2]s WHERE ConsumerGroup = %[3]s GROUP BY %[1]s",
		ledgerKey, t.db.qualify(ledgerTable), textLiteral(group)))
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
	return t.wrap("resolve letters of", insert(ctx, t.db, ledgerTable, ledgerColumns(), rows))
}
