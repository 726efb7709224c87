package audit_test

import (
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/audit"
)

var key = audit.Key{1}

type prints = []audit.Print

func snapshot(major, minor int64, digest uint64) audit.Print {
	return audit.Print{Key: key, Version: audit.Version{major, minor}, Digest: digest}
}

func expecting(events ...audit.Print) *audit.Expectation {
	x := audit.NewExpectation()
	for _, e := range events {
		x.Expect(e)
	}
	return x
}

func TestCompare(t *testing.T) {
	latest := snapshot(5, 5, 1)
	for name, c := range map[string]struct {
		events  prints
		excused bool
		row     audit.Print
		want    audit.Finding
	}{
		"equal":                          {prints{latest}, false, latest, ""},
		"a lower first number":           {prints{latest}, false, snapshot(4, 9, 1), audit.Older},
		"a lower second number":          {prints{latest}, false, snapshot(5, 4, 1), audit.Older},
		"other content":                  {prints{latest}, false, snapshot(5, 5, 2), audit.Different},
		"a higher version":               {prints{latest}, false, snapshot(6, 0, 2), audit.Ahead},
		"no event":                       {nil, false, latest, audit.Expired},
		"the highest version counts":     {prints{snapshot(1, 0, 2), latest, snapshot(2, 0, 3)}, false, latest, ""},
		"the first of a version counts":  {prints{latest, snapshot(5, 5, 2)}, false, latest, ""},
		"a negative version counts":      {prints{snapshot(-1, 0, 1)}, false, snapshot(-1, 0, 1), ""},
		"an excuse explains being ahead": {prints{latest}, true, snapshot(6, 0, 2), ""},
		"an excuse explains a lone row":  {nil, true, latest, ""},
		"no excuse for an older row":     {prints{latest}, true, snapshot(4, 0, 1), audit.Older},
		"no excuse for other content":    {prints{latest}, true, snapshot(5, 5, 2), audit.Different},
	} {
		t.Run(name, func(t *testing.T) {
			x := expecting(c.events...)
			if c.excused {
				x.Excuse(key)
			}
			if got, found := x.Compare(c.row); got != c.want || found != (c.want != "") {
				t.Errorf("got %q, %t; want %q", got, found, c.want)
			}
			if missing := slices.Collect(x.Missing()); len(missing) > 0 {
				t.Errorf("a compared row is missing: %v", missing)
			}
		})
	}
}

func TestMissingIsWhatWasConsumedAndNotStored(t *testing.T) {
	stored := audit.Print{Key: audit.Key{2}}
	x := expecting(snapshot(1, 0, 1), stored)
	x.Excuse(key)
	x.Excuse(audit.Key{3})
	x.Compare(stored)
	if got := slices.Collect(x.Missing()); !slices.Equal(got, []audit.Key{key}) {
		t.Errorf("got %v, want %v", got, key)
	}
}

func TestMissingStopsWhenAsked(t *testing.T) {
	calls := 0
	expecting(snapshot(1, 0, 1), audit.Print{}).Missing()(func(audit.Key) bool { calls++; return false })
	if calls != 1 {
		t.Errorf("%d calls, want 1", calls)
	}
}

func TestOnlyTheWinningEventRepairsAndOnlyDriftOnce(t *testing.T) {
	winner := snapshot(5, 0, 1)
	events := prints{snapshot(4, 0, 1), winner, snapshot(5, 0, 2)}
	for name, c := range map[string]struct{ rows, want prints }{
		"missing":   {nil, prints{winner}},
		"older":     {prints{snapshot(4, 0, 1)}, prints{winner}},
		"different": {prints{snapshot(5, 0, 2)}, prints{winner}},
		"equal":     {prints{winner}, nil},
		"ahead":     {prints{snapshot(6, 0, 1)}, nil},
	} {
		x := expecting(events...)
		for _, row := range c.rows {
			x.Compare(row)
		}
		offered := prints{{Key: audit.Key{9}}, events[0], events[2], winner, winner}
		if got := slices.DeleteFunc(offered, func(e audit.Print) bool { return !x.Repairs(e) }); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
