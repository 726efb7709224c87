package handbook_test

import (
	"math"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func TestHR2_OnlyAHigherVersionReplaces(t *testing.T) {
	for name, c := range map[string]struct {
		guard           handbook.Guard
		stored, offered int64
		want            event.Outcome
	}{
		"the next version":          {handbook.Newer, 5, 6, event.Applied},
		"a jump":                    {handbook.Newer, 5, 500, event.Applied},
		"the whole range":           {handbook.Newer, math.MinInt64, math.MaxInt64, event.Applied},
		"the same version":          {handbook.Newer, 5, 5, event.Stale},
		"a lower version":           {handbook.Newer, 5, 4, event.Stale},
		"a repair, higher":          {handbook.NotOlder, 5, 6, event.Applied},
		"a repair, at the same one": {handbook.NotOlder, 5, 5, event.Applied},
		"a repair, lower":           {handbook.NotOlder, 5, 4, event.Stale},
	} {
		t.Run(name, func(t *testing.T) {
			e := offer(city(c.offered, "New"), "m")
			want := handbook.Plan{Outcomes: []event.Outcome{c.want}}
			if c.want == event.Applied {
				want.Updates = []handbook.Record{*e.Record}
				want.Marks = []handbook.Mark{e.Mark.For(1)}
				want.Renames = []handbook.Rename{{Key: e.Record.Key(), Name: "New"}}
			}
			equal(t, "plan", handbook.Inbox{}.Plan([]handbook.Event{e}, heads(city(c.stored, "Old")), c.guard), want)
		})
	}
}

func TestHR2_GuardsWithinABatch(t *testing.T) {
	plan := handbook.Inbox{}.Plan(unmarked(city(2, "A"), city(1, "B"), city(4, "C"), city(4, "D"), city(3, "E")), nil, handbook.Newer)
	equal(t, "outcomes", plan.Outcomes, []event.Outcome{event.Applied, event.Stale, event.Applied, event.Stale, event.Stale})
	equal(t, "inserts", plan.Inserts, []handbook.Record{city(4, "C")})
	equal(t, "updates", plan.Updates, nil)
}

func TestHR2_ANewRecordMayHaveAnyVersion(t *testing.T) {
	for _, version := range []int64{math.MinInt64, 0, 1, math.MaxInt64} {
		plan := handbook.Inbox{}.Plan(unmarked(city(version, "A")), nil, handbook.Newer)
		equal(t, "inserts", plan.Inserts, []handbook.Record{city(version, "A")})
	}
}

func TestHR3to5_TheLastSnapshotIsWrittenWhole(t *testing.T) {
	with := func(version int64, archived bool, regionID *int64) handbook.Record {
		r := city(version, "A")
		r.Archived, r.RegionID = archived, regionID
		return r
	}
	for name, c := range map[string]struct{ first, last handbook.Record }{
		"an absent field is cleared":    {with(2, false, new(int64(7))), with(3, false, nil)},
		"a reference need not exist":    {with(2, false, nil), with(3, false, new(int64(404)))},
		"an archived record is kept":    {with(2, false, nil), with(3, true, nil)},
		"an archived record comes back": {with(2, true, nil), with(3, false, nil)},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, "plan", handbook.Inbox{}.Plan(unmarked(c.first, c.last), heads(city(1, "A")), handbook.Newer), handbook.Plan{
				Outcomes: []event.Outcome{event.Applied, event.Applied},
				Updates:  []handbook.Record{c.last},
			})
		})
	}
}

func TestWritesAreInKeyOrder(t *testing.T) {
	country, region := record(handbook.Country, 9, 2, "A"), record(handbook.Region, 9, 2, "B")
	city2, city10 := record(handbook.City, 2, 2, "C"), record(handbook.City, 10, 2, "D")
	currency := record(handbook.Currency, 1, 2, "E")
	stored := heads(record(handbook.Currency, 1, 1, "E"), record(handbook.Region, 9, 1, "B"), record(handbook.City, 77, 1, "Untouched"))

	plan := handbook.Inbox{}.Plan(unmarked(currency, city10, city2, region, country), stored, handbook.Newer)
	equal(t, "inserts", plan.Inserts, []handbook.Record{country, city2, city10})
	equal(t, "updates", plan.Updates, []handbook.Record{region, currency})
}

func TestAnEmptyBatchPlansNothing(t *testing.T) {
	equal(t, "plan", handbook.Inbox{}.Plan(nil, heads(city(1, "A")), handbook.Newer), handbook.Plan{})
}

func TestHR6_APlanNamesTheRenamedPlaces(t *testing.T) {
	rename := func(kind handbook.Kind, name string, cause int) []handbook.Rename {
		return []handbook.Rename{{Key: handbook.Key{Kind: kind, ID: 1}, Name: name, Cause: cause}}
	}
	old := heads(city(1, "A"))
	for name, c := range map[string]struct {
		stored []handbook.Head
		events []handbook.Event
		want   []handbook.Rename
	}{
		"a new name":          {old, unmarked(city(2, "B")), rename(handbook.City, "B", 0)},
		"another letter case": {old, unmarked(city(2, "a")), rename(handbook.City, "a", 0)},
		"a new city":          {nil, unmarked(city(1, "A")), rename(handbook.City, "A", 0)},
		"a new region":        {nil, unmarked(record(handbook.Region, 1, 1, "R")), rename(handbook.Region, "R", 0)},
		"the last change":     {old, unmarked(city(2, "B"), city(3, "C"), city(4, "C")), rename(handbook.City, "C", 1)},
		"there and back":      {old, unmarked(city(2, "B"), city(3, "A")), rename(handbook.City, "A", 1)},
		"the same name":       {old, unmarked(city(2, "A")), nil},
		"a stale name":        {old, unmarked(city(1, "B")), nil},
		"other kinds":         {nil, unmarked(record(handbook.Country, 1, 1, "A"), record(handbook.Currency, 1, 1, "A")), nil},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, "renames", handbook.Inbox{}.Plan(c.events, c.stored, handbook.Newer).Renames, c.want)
		})
	}
}

func BenchmarkPlan(b *testing.B) {
	var events []handbook.Event
	var stored []handbook.Head
	for i := range int64(1000) {
		r := record(handbook.City, i*37%800+1, i+2, "New")
		events = append(events, offer(r, string(rune('a'+i))))
		if i < 400 {
			stored = append(stored, handbook.Head{Key: r.Key(), Version: 1, Name: "Old"})
		}
	}
	b.ReportAllocs()
	for b.Loop() {
		handbook.Inbox{}.Plan(events, stored, handbook.Newer)
	}
}

func TestACeilingIsTheHighestVersionThatABatchWouldReplace(t *testing.T) {
	events := unmarked(city(5, "A"), city(3, "B"))
	for guard, want := range map[handbook.Guard]int64{handbook.Newer: 4, handbook.NotOlder: 5, handbook.Unguarded: handbook.NoCeiling} {
		equal(t, "ceilings", handbook.CeilingsOf(events, guard), handbook.Ceilings{events[0].Record.Key(): want})
	}
}
