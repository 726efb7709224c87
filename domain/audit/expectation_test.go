package audit_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

var (
	key     = audit.Key{1}
	byStamp = audit.DimensionRule(dimension.Rule{Tick: time.Nanosecond})
)

func snapshot(version, time int64, digest uint64) audit.Fingerprint {
	return audit.Fingerprint{Key: key, Version: version, Time: time, Digest: digest}
}

func sent(version, time int64, digest uint64) audit.Event {
	return audit.Event{Snapshot: snapshot(version, time, digest), HasRow: true, OwnTime: true, Consumed: true}
}

func untimed(e audit.Event) audit.Event {
	e.OwnTime = false
	return e
}

func pending(e audit.Event) audit.Event {
	e.Consumed = false
	return e
}

func letter(e audit.Event, how event.Resolution) audit.Event {
	e.Decision = ledger.Decision{Unresolved: how == "", Resolution: how}
	return e
}

func in(partition int32, unixMilli int64, e audit.Event) audit.Event {
	e.Origin = event.Origin{Partition: partition, UnixMilli: unixMilli}
	return e
}

func stored(row audit.Fingerprint) audit.Row {
	return func(dimension.ColumnSet) audit.Fingerprint { return row }
}

type events = []audit.Event

// judge gives the events their offsets, and returns the row's finding.
func judge(rule audit.Rule, all events, row audit.Fingerprint, corrections ...ledger.Entry) audit.Finding {
	x := audit.NewExpectation(rule, audit.ConsumedEvents, audit.FirstShard(rand.Uint64), 100)
	x.Reset(corrections)
	for i := range all {
		all[i].Origin.Offset = int64(i)
		x.Add(all[i])
	}
	finding := x.Compare(key, stored(row))
	for _, e := range all {
		x.Recall(e)
	}
	for range x.Blocked() {
		return audit.Blocked
	}
	return finding
}

func TestTheReplicaIsHeldToTheFirstEventOfTheHighestVersion(t *testing.T) {
	v1, v5 := sent(1, 0, 1), sent(5, 0, 5)
	for name, c := range map[string]struct {
		events events
		row    audit.Fingerprint
		want   audit.Finding
	}{
		"equal":                                {events{v1, v5}, v5.Snapshot, ""},
		"a lower version":                      {events{v1, v5}, v1.Snapshot, audit.Older},
		"other content":                        {events{v5}, snapshot(5, 0, 2), audit.Different},
		"a higher version":                     {events{v5}, snapshot(6, 0, 2), audit.Ahead},
		"no event":                             {nil, v5.Snapshot, audit.Expired},
		"a negative version":                   {events{sent(-1, 0, 1)}, snapshot(-1, 0, 1), ""},
		"a resend":                             {events{v1, v5, v1}, v5.Snapshot, ""},
		"a poisoned version":                   {events{v1, v5, sent(2, 0, 2)}, v5.Snapshot, audit.Blocked},
		"a tie":                                {events{v5, sent(5, 0, 6)}, v5.Snapshot, audit.Blocked},
		"a loser that a newer event follows":   {events{v5, v1, sent(6, 0, 6)}, snapshot(6, 0, 6), ""},
		"a loser with a newer one on its way":  {events{v5, v1, pending(sent(6, 0, 6))}, v5.Snapshot, ""},
		"a loser from its former partition":    {events{in(0, 20, v5), in(1, 10, v1)}, v5.Snapshot, ""},
		"a row of an event on its way":         {events{v1, pending(v5)}, v5.Snapshot, ""},
		"a row past an event on its way":       {events{v1, pending(v5)}, snapshot(6, 0, 6), audit.Ahead},
		"damage beside an event on its way":    {events{v1, pending(v5)}, snapshot(1, 0, 2), audit.Different},
		"a discarded letter's own row":         {events{v1, letter(v5, event.Discarded)}, v5.Snapshot, ""},
		"a row below a letter":                 {events{v1, letter(v5, event.Discarded)}, snapshot(4, 0, 4), audit.Ahead},
		"other content at a letter's version":  {events{v1, letter(v5, "")}, snapshot(5, 0, 4), audit.Ahead},
		"a correction that format 1 made":      {events{v1, letter(v5, event.Corrected)}, snapshot(9, 0, 9), ""},
		"a superseded letter, in a tie":        {events{letter(v5, event.Superseded), sent(5, 0, 6)}, snapshot(5, 0, 6), ""},
		"a letter that lost to a poisoned row": {events{v5, letter(v1, event.Superseded)}, v5.Snapshot, audit.Blocked},
		"a superseded letter that is the last": {events{v1, letter(v5, event.Superseded)}, v1.Snapshot, audit.Older},
	} {
		if got := judge(audit.ReplicaRule(), c.events, c.row); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestADimensionIsHeldToTheConsumersRule(t *testing.T) {
	v2, slow := sent(2, 20, 2), sent(3, 10, 3)
	restart := sent(1, 30, 1)
	for name, c := range map[string]struct {
		events events
		row    audit.Fingerprint
		want   audit.Finding
	}{
		"a higher version that was postdated":   {events{v2, slow}, snapshot(3, 21, 3), ""},
		"one that lost to a fast clock":         {events{v2, slow}, v2.Snapshot, audit.Older},
		"a row that is earlier than its event":  {events{v2}, snapshot(2, 19, 2), audit.Older},
		"the later of one version":              {events{v2, sent(2, 21, 7)}, v2.Snapshot, audit.Different},
		"a resend with no time":                 {events{sent(1, 1, 1), v2, untimed(restart)}, v2.Snapshot, ""},
		"such a resend in the row":              {events{sent(1, 1, 1), v2, untimed(restart)}, restart.Snapshot, audit.Older},
		"a lower version with its own time":     {events{v2, restart}, restart.Snapshot, audit.Outranked},
		"a row that kept it out":                {events{v2, restart}, snapshot(2, 31, 2), audit.Blocked},
		"versions that have passed the highest": {events{v2, restart, sent(2, 40, 4)}, snapshot(2, 40, 4), ""},
		"a restart that is on its way":          {events{v2, pending(restart)}, restart.Snapshot, ""},
	} {
		if got := judge(byStamp, c.events, c.row); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestACorrectionExplainsItsVersionUntilTheProducerGoesBackBehindIt(t *testing.T) {
	correction := ledger.Correct(event.Origin{Offset: 1}, key, 5)
	v1, defect := sent(1, 0, 1), audit.Event{Defective: true}
	for want, c := range map[audit.Finding]events{"": {v1, defect}, audit.Ahead: {v1, defect, sent(2, 0, 2)}} {
		if got := judge(audit.ReplicaRule(), c, snapshot(5, 0, 9), correction); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEveryRecordIsInExactlyOneShardAndNoneHoldsTooMany(t *testing.T) {
	const records, capacity = 2000, 100
	shard := audit.FirstShard(rand.Uint64)
	x := audit.NewExpectation(audit.ReplicaRule(), audit.AllEvents, shard, capacity)
	seen := map[audit.Key]int{}
	for more := true; more; more = shard.Next() {
		x.Reset(nil)
		for i := range records {
			x.Add(audit.Event{HasRow: true, Snapshot: audit.Fingerprint{Key: audit.Key{byte(i), byte(i >> 8)}}})
		}
		keys := slices.Collect(x.EndRows())
		if len(keys) > capacity+1 {
			t.Fatalf("a shard holds %d records", len(keys))
		}
		for _, key := range keys {
			seen[key]++
		}
	}
	for key, times := range seen {
		if times != 1 {
			t.Errorf("%v is in %d shards", key, times)
		}
	}
	if len(seen) != records {
		t.Errorf("the shards have %d records, want %d", len(seen), records)
	}
}

func TestWhenAnAuditIsDue(t *testing.T) {
	schedule := audit.Schedule{Every: 24 * time.Hour, Soon: time.Minute}
	then := time.Unix(1e9, 0)
	for name, c := range map[string]struct {
		change func(*audit.History, *audit.Moment)
		want   audit.Reason
	}{
		"an hour after the last": {func(*audit.History, *audit.Moment) {}, audit.NotDue},
		"before the first":       {func(h *audit.History, _ *audit.Moment) { *h = audit.History{} }, audit.First},
		"a day after":            {func(_ *audit.History, m *audit.Moment) { m.Now = then.Add(24 * time.Hour) }, audit.Regular},
		"a request":              {func(h *audit.History, _ *audit.Moment) { h.Asked++ }, audit.Requested},
		"a request for now":      {func(h *audit.History, _ *audit.Moment) { h.Again = then.Add(time.Minute) }, audit.Requested},
		"a request for later":    {func(h *audit.History, m *audit.Moment) { h.Again = m.Now.Add(time.Minute) }, audit.NotDue},
		"another column":         {func(_ *audit.History, m *audit.Moment) { m.Shape = "other" }, audit.Reshaped},
		"incomplete, and still":  {func(h *audit.History, _ *audit.Moment) { h.Verdict.Complete = false }, audit.NotDue},
		"a letter, and moving": {func(_ *audit.History, m *audit.Moment) {
			*m = audit.Moment{Now: m.Now, Letters: 1, Mark: 1}
		}, audit.Incomplete},
		"the same in a large copy": {func(h *audit.History, m *audit.Moment) {
			*m = audit.Moment{Now: m.Now, Letters: 1, Mark: 1}
			h.Took = time.Minute
		}, audit.NotDue},
	} {
		history := audit.History{Verdict: audit.Verdict{At: then, Complete: true}}
		moment := audit.Moment{Now: then.Add(time.Hour)}
		c.change(&history, &moment)
		if got := schedule.Due(history, moment); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
