package memory

import (
	"math/big"
	"testing"
	"time"
)

type row struct {
	Wait   time.Duration
	Secret string `json:"-"`
	At     *time.Time
	Tags   map[string]int
	List   []string
	Price  *big.Rat
	cache  int
}

func TestEveryExportedFieldCountsAndNothingElse(t *testing.T) {
	at := time.Unix(100, 5)
	base := func() row {
		return row{Wait: 1, Secret: "a", At: new(at.UTC()), Tags: map[string]int{"a": 1, "b": 2}, List: []string{"ab", "c"}, Price: big.NewRat(1, 2)}
	}
	for name, c := range map[string]struct {
		change  func(*row)
		differs bool
	}{
		"a duration":           {func(r *row) { r.Wait++ }, true},
		"a field without JSON": {func(r *row) { r.Secret = "b" }, true},
		"a nanosecond":         {func(r *row) { r.At = new(at.Add(1)) }, true},
		"a map's values":       {func(r *row) { r.Tags = map[string]int{"a": 2, "b": 1} }, true},
		"a list's boundaries":  {func(r *row) { r.List = []string{"a", "bc"} }, true},
		"an opaque value":      {func(r *row) { r.Price = big.NewRat(1, 3) }, true},
		"a time zone":          {func(r *row) { r.At = new(at.In(time.FixedZone("", 3600))) }, false},
		"an unexported field":  {func(r *row) { r.cache++ }, false},
	} {
		before, after := base(), base()
		c.change(&after)
		if (digestOf(&before) != digestOf(&after)) != c.differs {
			t.Errorf("%s changes the digest: %t", name, !c.differs)
		}
	}
}
