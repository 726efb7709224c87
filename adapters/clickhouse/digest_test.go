package clickhouse_test

import (
	"math"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
)

func TestDigestChangesWithEachStoredFieldAndNoOther(t *testing.T) {
	table, err := clickhouse.NewTable[building](new(clickhouse.DB), clickhouse.TableSpec{Name: "dim", KeyColumn: "Id", DDL: buildingDDL})
	must(t, err)
	base := building{StartedAt: time.Unix(1, 2).UTC()}
	for name, c := range map[string]struct {
		change func(*building)
		counts bool
	}{
		"an embedded field": {func(b *building) { b.SourceVersion++ }, true},
		"a bool":            {func(b *building) { b.Sold = true }, true},
		"an unsigned":       {func(b *building) { b.Floors++ }, true},
		"the least float":   {func(b *building) { b.Height = math.SmallestNonzeroFloat32 }, true},
		"NULL to 0":         {func(b *building) { b.Flats = new(0) }, true},
		"NULL to 1970":      {func(b *building) { b.OpenedAt = new(time.Unix(0, 0)) }, true},
		"a nanosecond":      {func(b *building) { b.StartedAt = b.StartedAt.Add(1) }, true},
		"the zone":          {func(b *building) { b.StartedAt = b.StartedAt.In(time.FixedZone("", 3600)) }, false},
		"the sign of 0":     {func(b *building) { b.Height = -b.Height }, false},
		"the stamp's time":  {func(b *building) { table.SetTime(b, base.StartedAt) }, false},
		"a field left out":  {func(b *building) { b.Note = "note" }, false},
	} {
		row := base
		c.change(&row)
		if (table.Digest(&row, 0) != table.Digest(&base, 0)) != c.counts {
			t.Errorf("%s: the digest changed: %t, want %t", name, !c.counts, c.counts)
		}
	}
}
