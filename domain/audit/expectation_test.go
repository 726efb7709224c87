package audit_test

import (
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

var key = audit.Key{1}

type snapshots = []audit.Fingerprint

func snapshot(version, time int64, digest uint64) audit.Fingerprint {
	return audit.Fingerprint{Key: key, Version: version, Time: time, Digest: digest}
}

func consumed(snapshot audit.Fingerprint, how event.Resolution) audit.Event {
	return audit.Event{Snapshot: snapshot, HasRow: true, Consumed: true, Decision: ledger.Decision{Resolution: how}}
}

func expecting(events ...audit.Fingerprint) *audit.Expectation {
	x := audit.NewExpectation(audit.ConsumedEvents)
	for _, e := range events {
		x.Add(consumed(e, ""))
	}
	return x
}

func TestCompare(t *testing.T) {
	latest := snapshot(5, 5, 1)
	for name, c := range map[string]struct {
		events  snapshots
		excused bool
		row     audit.Fingerprint
		want    audit.Finding
	}{
		"equal":                          {snapshots{latest}, false, latest, ""},
		"a lower version":                {snapshots{latest}, false, snapshot(4, 5, 1), audit.Older},
		"an earlier time":                {snapshots{latest}, false, snapshot(5, 4, 1), audit.Older},
		"other content":                  {snapshots{latest}, false, snapshot(5, 5, 2), audit.Different},
		"a higher version":               {snapshots{latest}, false, snapshot(6, 0, 2), audit.Ahead},
		"no event":                       {nil, false, latest, audit.Expired},
		"the highest version counts":     {snapshots{snapshot(1, 0, 2), latest, snapshot(2, 0, 3)}, false, latest, ""},
		"the first of a version counts":  {snapshots{latest, snapshot(5, 5, 2)}, false, latest, ""},
		"a negative version counts":      {snapshots{snapshot(-1, 0, 1)}, false, snapshot(-1, 0, 1), ""},
		"an excuse explains being ahead": {snapshots{latest}, true, snapshot(6, 0, 2), ""},
		"an excuse explains a lone row":  {nil, true, latest, ""},
		"no excuse for an older row":     {snapshots{latest}, true, snapshot(4, 0, 1), audit.Older},
		"no excuse for other content":    {snapshots{latest}, true, snapshot(5, 5, 2), audit.Different},
	} {
		t.Run(name, func(t *testing.T) {
			x := expecting(c.events...)
			if c.excused {
				x.Add(consumed(snapshot(0, 0, 0), event.Corrected))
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
	stored := audit.Fingerprint{Key: audit.Key{2}}
	x := expecting(snapshot(1, 0, 1), stored)
	x.Add(consumed(snapshot(0, 0, 0), event.Corrected))
	x.Allow(audit.Key{3}, 1)
	x.Compare(stored)
	if got := slices.Collect(x.Missing()); !slices.Equal(got, []audit.Key{key}) {
		t.Errorf("got %v, want %v", got, key)
	}
}

func TestMissingStopsWhenAsked(t *testing.T) {
	calls := 0
	expecting(snapshot(1, 0, 1), audit.Fingerprint{}).Missing()(func(audit.Key) bool { calls++; return false })
	if calls != 1 {
		t.Errorf("%d calls, want 1", calls)
	}
}

func TestOnlyTheWinningEventRepairsAndOnlyDriftOnce(t *testing.T) {
	winner := snapshot(5, 0, 1)
	events := snapshots{snapshot(4, 0, 1), winner, snapshot(5, 0, 2)}
	for name, c := range map[string]struct{ rows, want snapshots }{
		"missing":   {nil, snapshots{winner}},
		"older":     {snapshots{snapshot(4, 0, 1)}, snapshots{winner}},
		"different": {snapshots{snapshot(5, 0, 2)}, snapshots{winner}},
		"equal":     {snapshots{winner}, nil},
		"ahead":     {snapshots{snapshot(6, 0, 1)}, nil},
	} {
		x := expecting(events...)
		for _, row := range c.rows {
			x.Compare(row)
		}
		offered := snapshots{{Key: audit.Key{9}}, events[0], events[2], winner, winner}
		if got := slices.DeleteFunc(offered, func(e audit.Fingerprint) bool { return !x.Repairs(e) }); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
