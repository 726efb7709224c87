package dimension_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/dimension"
)

func row(id byte, nanos, version int64) dimension.Developer {
	return dimension.Developer{
		ID: dimension.Key{id}, Name: fmt.Sprint(id, nanos, version), Status: dimension.Published,
		SourceVersion: version, UpsertedAt: time.Unix(1_700_000_000, nanos).UTC(),
	}
}

func TestFoldKeepsTheLatestTimeAndThenTheHighestVersion(t *testing.T) {
	type rows = []dimension.Developer
	for name, c := range map[string]struct {
		rows rows
		want []int
	}{
		"no rows":                {nil, nil},
		"a nanosecond later":     {rows{row(1, 0, 1), row(1, 1, 1)}, []int{1}},
		"time beats version":     {rows{row(1, 1, 1), row(1, 0, 9)}, []int{0}},
		"version breaks a tie":   {rows{row(1, 0, 1), row(1, 0, 3), row(1, 0, 2)}, []int{1}},
		"a redelivery":           {rows{row(1, 0, 1), row(1, 0, 1)}, []int{0}},
		"each developer has one": {rows{row(1, 0, 1), row(2, 5, 1), row(1, 1, 2), row(2, 4, 2)}, []int{2, 1}},
	} {
		if got := dimension.Fold(c.rows); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestFoldIsIndependentOfOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		rows := make([]dimension.Developer, random.IntN(30))
		for i := range rows {
			rows[i] = row(byte(random.IntN(4)), random.Int64N(4), random.Int64N(4))
		}
		slices.SortFunc(rows, func(a, b dimension.Developer) int {
			return cmp.Or(cmp.Compare(a.UpsertedAt.UnixNano(), b.UpsertedAt.UnixNano()), cmp.Compare(a.SourceVersion, b.SourceVersion))
		})
		want := map[dimension.Key]string{}
		for _, r := range rows {
			want[r.ID] = r.Name
		}

		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		winners, got := dimension.Fold(rows), map[dimension.Key]string{}
		for _, i := range winners {
			got[rows[i].ID] = rows[i].Name
		}
		if len(winners) != len(want) || !maps.Equal(got, want) {
			t.Fatalf("%v folded to %v, want %v", rows, winners, want)
		}
	}
}

func BenchmarkFold(b *testing.B) {
	rows := make([]dimension.Developer, 1000)
	for i := range rows {
		rows[i] = row(byte(i), int64(i*37%1000), int64(i))
	}
	b.ReportAllocs()
	for b.Loop() {
		dimension.Fold(rows)
	}
}
