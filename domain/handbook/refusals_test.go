package handbook_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func candidatesOf(events []handbook.Event, stored []handbook.Head, guard handbook.Guard) [][]int {
	byKey := map[handbook.Key]handbook.Head{}
	for _, head := range stored {
		byKey[head.Key] = head
	}
	return handbook.Candidates(events, byKey, guard)
}

func TestCandidatesAreTheWinnersOfPlanningAgainAfterEachRefusal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		guard := []handbook.Guard{handbook.Newer, handbook.NotOlder, handbook.Unguarded}[random.IntN(3)]
		stored := heads(city(random.Int64N(5), "Stored"))[:random.IntN(2)]
		var events []handbook.Event
		for i := range random.IntN(8) {
			events = append(events, offer(city(random.Int64N(5), strconv.Itoa(i)), ""))
		}

		var want []int
		for left := slices.Clone(events); ; {
			plan := handbook.Inbox{}.Plan(left, stored, guard)
			written := slices.Concat(plan.Inserts, plan.Updates)
			if len(written) == 0 {
				break
			}
			isWinner := func(e handbook.Event) bool { return e.Record.Name == written[0].Name }
			want = append(want, slices.IndexFunc(events, isWinner))
			left = slices.DeleteFunc(left, isWinner)
		}
		equal(t, "candidates", slices.Concat(candidatesOf(events, stored, guard)...), want)
	}
}

func TestControlsDoWhatTheRefusedRecordDoes(t *testing.T) {
	other := record(handbook.City, 2, 7, "Perm")
	for name, c := range map[string]struct {
		refused      handbook.Record
		stored, want []handbook.Record
	}{
		"a rename": {
			city(5, "Bad"), []handbook.Record{city(1, "Omsk"), other},
			[]handbook.Record{city(2, "Oms"), record(handbook.City, 2, 8, "Per"), city(5, "Control")},
		},
		"a rename from one letter": {city(5, "Bad"), []handbook.Record{city(1, "Я")}, []handbook.Record{city(2, "ЯЯ"), city(5, "Control")}},
		"another change":           {city(5, "Omsk"), []handbook.Record{city(1, "Omsk")}, []handbook.Record{city(2, "Omsk"), city(5, "Control")}},
		"a new record": {city(5, "Bad"), nil, []handbook.Record{
			city(5, "Control"), record(handbook.City, math.MaxInt32-1, 5, "Bad"), record(handbook.City, math.MaxInt32-1, 5, "Control"),
		}},
	} {
		equal(t, name, handbook.Controls(c.refused, c.stored), c.want)
	}
}
