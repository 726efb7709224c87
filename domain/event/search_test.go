package event_test

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestIsolateSettlesEachSuspectOnceInOnePass(t *testing.T) {
	const n = 3000
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		refused  func(i int) bool
		maxTries int
	}{
		"none":            {func(int) bool { return false }, 1},
		"the first":       {func(i int) bool { return i == 0 }, 40},
		"the last":        {func(i int) bool { return i == n-1 }, 15},
		"1 in 300":        {func(i int) bool { return i%300 == 299 }, 120},
		"every third":     {func(i int) bool { return i%3 == 2 }, n + 20},
		"a random third":  {func(int) bool { return random.IntN(3) == 0 }, n + 20},
		"the second half": {func(i int) bool { return i >= n/2 }, n + 20},
		"all":             {func(int) bool { return true }, n + 20},
	} {
		suspects, refused := make([]int, n), make([]bool, n)
		for i := range suspects {
			suspects[i], refused[i] = i, c.refused(i)
		}
		var settled []int
		tries := 0
		err := event.Isolate(suspects, func(some []int) error {
			if tries++; slices.ContainsFunc(some, func(i int) bool { return refused[i] }) {
				return &event.Defect{}
			}
			settled = append(settled, some...)
			return nil
		}, func(i int, _ *event.Defect) {
			if settled = append(settled, i); !refused[i] {
				t.Errorf("%s: blamed %d, which is good", name, i)
			}
		})
		if err != nil || !slices.Equal(settled, suspects) || tries > c.maxTries {
			t.Errorf("%s: settled %d of %d in %d tries, want at most %d; error %v", name, len(settled), n, tries, c.maxTries, err)
		}
	}
}

func TestIsolateBlamesNobodyForAnOutage(t *testing.T) {
	outage := errors.New("down")
	answers := []error{&event.Defect{}, outage}
	err := event.Isolate([]int{1, 2}, func([]int) (err error) {
		err, answers = answers[0], answers[1:]
		return err
	}, func(i int, _ *event.Defect) { t.Errorf("blamed %d", i) })
	if !errors.Is(err, outage) {
		t.Errorf("got %v, want the outage", err)
	}
}

func TestASearchBlamesOnlyTheEventsWhoseTurnComes(t *testing.T) {
	candidates := [][]int{{0, 1, 2, 3}, {4, 5}, {6}}
	refused := map[int]*event.Defect{0: {}, 1: {}, 3: {}, 5: {}, 6: {}}
	for name, c := range map[string]struct {
		screened map[int]*event.Defect
		enough   bool
		want     []int
	}{
		"by the screen":           {refused, false, []int{0, 1, 6}},
		"by trying":               {nil, false, []int{0, 1, 6}},
		"past a useless screen":   {map[int]*event.Defect{5: {}}, false, []int{0, 1, 6}},
		"until it has had enough": {nil, true, []int{0}},
	} {
		found, err := event.Search{
			Candidates: candidates,
			Screen:     func() (map[int]*event.Defect, error) { return c.screened, nil },
			Try: func(records [][]int) error {
				if i := slices.IndexFunc(records, func(events []int) bool { return refused[events[0]] != nil }); i >= 0 {
					return refused[records[i][0]]
				}
				return nil
			},
			Enough: func() bool { return c.enough },
		}.Run()
		if got := slices.Sorted(maps.Keys(found)); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
	}
}
