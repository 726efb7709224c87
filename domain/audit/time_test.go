package audit_test

import (
	"testing"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// timed is a dimension's snapshot, whose content follows its version.
func timed(version, at int64) audit.Fingerprint {
	return audit.Fingerprint{Key: key, Version: version, Digest: uint64(version), Time: at}
}

func TestInAStoreWhereTheLatestWinsTheHighestVersionIsStillExpected(t *testing.T) {
	v7, v8 := timed(7, 20), timed(8, 10)
	damaged := timed(8, 21)
	damaged.Digest++
	for name, c := range map[string]struct {
		row    audit.Fingerprint
		want   audit.Finding
		toBeat int64
	}{
		"the lower version with the later time": {v7, audit.Outranked, 20},
		"a lower version at the same time":      {timed(7, 10), audit.Older, 20},
		"a repair, which has a later time":      {timed(8, 21), "", 20},
		"a repair that was damaged since":       {damaged, audit.Different, 21},
		"a higher version":                      {timed(9, 30), audit.Ahead, 30},
	} {
		for _, events := range []snapshots{{v7, v8}, {v8, v7}} {
			x := expecting(events...)
			got, _ := x.Compare(c.row)
			if toBeat, _ := x.TimeToBeat(v8); got != c.want || toBeat != c.toBeat {
				t.Errorf("%s: got %q and the time %d to beat, want %q and %d", name, got, toBeat, c.want, c.toBeat)
			}
		}
	}
}

func TestARepairKeepsItsOwnTimeUnlessAnotherIsLater(t *testing.T) {
	if toBeat, ok := expecting(timed(7, 20), timed(8, 10), timed(9, 30)).TimeToBeat(timed(9, 30)); ok {
		t.Errorf("it must beat %d", toBeat)
	}
}

func TestAnAllowedEventExplainsNoHigherVersionThanItsOwn(t *testing.T) {
	for version, want := range map[int64]audit.Finding{6: "", 7: audit.Ahead} {
		x := expecting(snapshot(5, 0, 1))
		x.Allow(key, 6)
		if got, _ := x.Compare(snapshot(version, 0, 2)); got != want {
			t.Errorf("version %d: got %q, want %q", version, got, want)
		}
	}
}

func TestASupersededEventCountsOnlyIfNothingSupersedesIt(t *testing.T) {
	letter := snapshot(5, 0, 1)
	for name, c := range map[string]struct {
		expected, allowed snapshots
		want              bool
	}{
		"alone":                     {nil, nil, true},
		"above the others":          {snapshots{snapshot(4, 0, 2)}, nil, true},
		"beside one of its version": {snapshots{snapshot(5, 0, 2)}, nil, false},
		"below a correction":        {nil, snapshots{snapshot(5, 0, 0)}, false},
	} {
		x := expecting(c.expected...)
		for _, allowed := range c.allowed {
			x.Allow(allowed.Key, allowed.Version)
		}
		x.Add(consumed(letter, event.Superseded))
		x.EndEvents()
		if x.Repairs(letter) != c.want {
			t.Errorf("%s: it repairs its row: %t", name, !c.want)
		}
	}
}

func TestTheLastEventOverrulesThoseThatWouldBeatIt(t *testing.T) {
	poisoned, tied, older, last := snapshot(1<<62, 0, 1), snapshot(3, 0, 2), snapshot(2, 0, 3), snapshot(3, 0, 4)
	log := audit.NewLastEvents()
	log.See(tied, event.Origin{UnixMilli: 9})
	log.See(last, event.Origin{UnixMilli: 5}) // within a partition, order counts and time does not
	log.See(poisoned, event.Origin{Partition: 1, UnixMilli: 4})
	for snapshot, want := range map[audit.Fingerprint]bool{poisoned: true, tied: true, older: false, last: false} {
		if log.Overrules(snapshot) != want {
			t.Errorf("%v is overruled: %t", snapshot.Version, !want)
		}
	}
}
