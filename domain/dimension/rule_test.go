package dimension_test

import (
	"slices"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

var seconds = dimension.Rule{Tick: time.Second}

func stamp(version, second int64) dimension.Stamp {
	return dimension.Stamp{SourceVersion: version, UpsertedAt: time.Unix(second, 0)}
}

func TestWhichEventWins(t *testing.T) {
	const loses = -1
	for name, c := range map[string]struct {
		offered dimension.Stamp
		ownTime bool
		want    int64
	}{
		"a higher version, later":                 {stamp(6, 101), true, 101},
		"a higher version, in the same tick":      {stamp(6, 100), true, 101},
		"a higher version, earlier":               {stamp(6, 3), false, 101},
		"the same version, later":                 {stamp(5, 102), false, 102},
		"the same version, in the same tick":      {stamp(5, 100), true, 100},
		"the same version, earlier":               {stamp(5, 99), true, loses},
		"a lower version, in the same tick":       {stamp(4, 100), true, loses},
		"a lower version, later by Kafka's clock": {stamp(4, 200), false, loses},
		"a lower version, later by its own":       {stamp(4, 200), true, 200},
	} {
		at, wins := seconds.Succeed(stamp(5, 100), c.offered, c.ownTime)
		if wins != (c.want != loses) || wins && at.Unix() != c.want {
			t.Errorf("%s: wins is %t, at %d", name, wins, at.Unix())
		}
	}
}

func TestARepairPassesTheRowsTimeOnlyToLowerItsVersion(t *testing.T) {
	for name, c := range map[string]struct {
		right        dimension.Stamp
		mayLower, ok bool
		want         int64
	}{
		"a later event":        {stamp(6, 200), false, true, 200},
		"an earlier one":       {stamp(6, 50), false, true, 100},
		"the same version":     {stamp(5, 50), false, true, 100},
		"a lower version":      {stamp(4, 200), false, false, 0},
		"one that is to count": {stamp(4, 50), true, true, 101},
	} {
		at, ok := seconds.Repair(stamp(5, 100), dimension.Offer{Stamp: c.right}, c.mayLower)
		if ok != c.ok || ok && at.Unix() != c.want {
			t.Errorf("%s: got %t, at %d", name, ok, at.Unix())
		}
	}
}

func TestOtherTablesHaveOtherRules(t *testing.T) {
	const loses = -1
	byVersion := dimension.Rule{Tick: time.Second, ByVersion: true}
	scattered := dimension.Rule{Tick: time.Second, Scattered: true}
	both := dimension.Rule{Tick: time.Second, ByVersion: true, Scattered: true}
	for name, c := range map[string]struct {
		rule             dimension.Rule
		offer            dimension.Offer
		consumed, repair int64
	}{
		"by version: a higher one":            {byVersion, dimension.Offer{Stamp: stamp(6, 50)}, 50, 50},
		"by version: the same":                {byVersion, dimension.Offer{Stamp: stamp(5, 50)}, 50, 50},
		"by version: a lower one":             {byVersion, dimension.Offer{Stamp: stamp(4, 200)}, loses, loses},
		"scattered: the same stamp":           {scattered, dimension.Offer{Stamp: stamp(5, 100)}, 100, 101},
		"scattered: the row's own event":      {scattered, dimension.Offer{Stamp: stamp(5, 100), Recent: true}, 100, 100},
		"scattered: a higher version":         {scattered, dimension.Offer{Stamp: stamp(6, 50)}, 101, 100},
		"scattered, by version: the same one": {both, dimension.Offer{Stamp: stamp(5, 50)}, 50, 101},
	} {
		seconds := func(at time.Time, wins bool) int64 {
			if !wins {
				return loses
			}
			return at.Unix()
		}
		consumed, repair := seconds(c.rule.Succeed(stamp(5, 100), c.offer.Stamp, true)), seconds(c.rule.Repair(stamp(5, 100), c.offer, true))
		if consumed != c.consumed || repair != c.repair {
			t.Errorf("%s: consumed at %d, and repaired at %d", name, consumed, repair)
		}
	}
}

func offer(key byte, version, second, frontier int64) dimension.Offer {
	return dimension.Offer{Key: dimension.Key{key}, Stamp: stamp(version, second), OwnTime: true, Frontier: time.Unix(frontier, 0)}
}

func TestAPlanWritesEachEntityOnceAndKeepsItsFallbacks(t *testing.T) {
	offers := []dimension.Offer{offer(1, 1, 20, 0), offer(2, 5, 1, 0), offer(1, 3, 10, 0), offer(1, 2, 15, 0), offer(2, 1, 2, 0)}
	plan := seconds.Plan(offers, nil)
	if want := [][]int{{2}, {4, 1}}; !slices.EqualFunc(plan.Candidates(), want, slices.Equal) {
		t.Errorf("the candidates are %v, want %v", plan.Candidates(), want)
	}
	if plan.Steps[2].At.Unix() != 21 || plan.Steps[3].Outcome != event.Stale || !slices.Equal(plan.Lowering, []int{4}) {
		t.Errorf("got %+v", plan)
	}
}

func TestARedeliveredEventDoesNotOvertakeTheRowThatFollowedIt(t *testing.T) {
	stored := dimension.Stamps{{1}: stamp(1, 20)}
	if plan := seconds.Plan([]dimension.Offer{offer(1, 5, 10, 19)}, stored); len(plan.Winners) != 0 {
		t.Errorf("an event from before the row is written: %+v", plan)
	}
	if plan := seconds.Plan([]dimension.Offer{offer(1, 1, 3, 2), offer(1, 2, 4, 2)}, stored); len(plan.Winners) != 0 {
		t.Errorf("the row passes for that of an earlier event of its version: %+v", plan)
	}
	if plan := seconds.Plan([]dimension.Offer{offer(1, 5, 10, 20)}, stored); plan.Steps[0].At.Unix() != 21 {
		t.Errorf("an event that follows the row does not win: %+v", plan)
	}
}

func TestOnlyAnEventThatTimeCouldMisjudgeIsLookedUp(t *testing.T) {
	f := dimension.NewFrontier(10, time.Unix(50, 0))
	first := []dimension.Offer{offer(1, 1, 100, 50)}
	f.Pass(first, seconds.Plan(first, nil).Steps)
	f.Reach(11)
	f.Raise(20, time.Unix(300, 0))
	for name, c := range map[string]struct {
		offset, second int64
		key            byte
		kafka, want    bool
	}{
		"a later time":                        {offset: 11, second: 101, key: 1},
		"Kafka's time":                        {offset: 11, second: 101, key: 1, kafka: true, want: true},
		"an earlier time":                     {offset: 11, second: 99, key: 2, want: true},
		"the same tick, for the same entity":  {offset: 11, second: 100, key: 1, want: true},
		"the same tick, for another":          {offset: 11, second: 100, key: 2},
		"an event that is read again":         {offset: 9, second: 101, key: 2, want: true},
		"one that follows another's late row": {offset: 20, second: 101, key: 2, want: true},
	} {
		o := offer(c.key, 2, c.second, f.At(c.offset).Unix())
		o.OwnTime = !c.kafka
		if got := f.NeedsLookUp(c.offset, o); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
