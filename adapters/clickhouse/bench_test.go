package clickhouse_test

import (
	"testing"

	"github.com/pin-chessboard/pinsync/domain/dimension"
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
		must(b, table.Scan(b.Context(), func(page []dimension.Developer) error {
			scanned += len(page)
			return nil
		}))
		if scanned != entities {
			b.Fatalf("scanned %d rows, want %d", scanned, entities)
		}
	}
	reportRate(b, entities)
}

func reportRate(b *testing.B, rowsPerOp int) {
	b.Helper()
	b.ReportMetric(float64(b.N*rowsPerOp)/b.Elapsed().Seconds(), "rows/s")
}
