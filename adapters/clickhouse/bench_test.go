package clickhouse_test

import (
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

func BenchmarkInsert(b *testing.B) {
	table, _ := migrated(b)
	rows := newDevelopers(1000)
	b.ReportAllocs()
	for b.Loop() {
		must(b, table.Insert(b.Context(), rows))
	}
	reportRate(b, len(rows))
}

func BenchmarkScan(b *testing.B) {
	const entities = 1_000_000
	table, db := migrated(b)
	fill(db, entities, 1)
	fill(db, entities/10, 2)
	for b.Loop() {
		scanned := 0
		must(b, table.Scan(b.Context(), dimension.Shard{}, func(page []dimension.Developer) error {
			scanned += len(page)
			return nil
		}))
		if scanned != entities {
			b.Fatalf("scanned %d rows, want %d", scanned, entities)
		}
	}
	reportRate(b, entities)
}

func BenchmarkDigest(b *testing.B) {
	table, rows := clickhouse.NewDevelopers(new(clickhouse.DB)), newDevelopers(1)
	b.ReportAllocs()
	for b.Loop() {
		table.Digest(&rows[0], 0)
	}
}

func BenchmarkCheckpoint(b *testing.B) {
	table, _ := migrated(b)
	for b.Loop() {
		stored, err := table.Positions(b.Context(), "group")
		must(b, err)
		must(b, table.SavePositions(b.Context(), "group", event.Positions{partition: stored[partition] + 1}))
	}
}

func BenchmarkEntriesInAmongAMillion(b *testing.B) {
	table, db := migrated(b)
	db.sql(`INSERT INTO $db.pinsync_ledger (ConsumerGroup, Kind, SourceTopic, SourcePartition, SourceOffset, Resolution)
		SELECT 'group', 'letter', 'developers', number % 4, number, 'replayed' FROM numbers(1000000)`)
	letters := make([]event.Origin, 1000)
	for i := range letters {
		letters[i] = event.Origin{Topic: "developers", Partition: int32(i % 4), Offset: int64(900_000 + i)}
	}
	for b.Loop() {
		found, err := table.EntriesIn(b.Context(), "group", ledger.RangesOf(letters), ledger.Letter)
		must(b, err)
		if len(found) != len(letters) {
			b.Fatalf("found %d letters, want %d", len(found), len(letters))
		}
	}
}

func reportRate(b *testing.B, rowsPerOp int) {
	b.Helper()
	b.ReportMetric(float64(b.N*rowsPerOp)/b.Elapsed().Seconds(), "rows/s")
}
