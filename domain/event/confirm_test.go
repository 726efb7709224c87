package event_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestConfirmWantsAControlAcceptedAndTheSuspectRefusedAgain(t *testing.T) {
	errDown := errors.New("down")
	for _, c := range []struct {
		suspect  string
		controls []string
		want     error
	}{
		{"bad", []string{"bad", "good", "down"}, nil},
		{"bad", []string{"bad", "bad"}, event.ErrRefusesAll},
		{"bad", nil, event.ErrRefusesAll},
		{"good", []string{"good"}, event.ErrRefusalEnded},
		{"bad", []string{"down", "good"}, errDown},
		{"down", []string{"good"}, errDown},
	} {
		err := event.Confirm(c.suspect, c.controls, func(data string) (bool, error) {
			if data == "down" {
				return false, errDown
			}
			return data == "good", nil
		})
		if !errors.Is(err, c.want) {
			t.Errorf("%s with the controls %v: got %v, want %v", c.suspect, c.controls, err, c.want)
		}
	}
}

func TestDoubtsConfirmTheFirstAndTheLastRefusalOfEachRule(t *testing.T) {
	var doubts event.Doubts
	var confirmed []int
	for i, rule := range []string{"a", "a", "b", "a", "a"} {
		err := doubts.Raise(rule, func() error {
			confirmed = append(confirmed, i)
			if i == 4 {
				return event.ErrRefusesAll
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := doubts.Resolve(); !errors.Is(err, event.ErrRefusesAll) || !slices.Equal(confirmed, []int{0, 2, 4}) {
		t.Errorf("confirmed %v, with the error %v", confirmed, err)
	}
}

func TestSpreadPicksAFewFromAllOver(t *testing.T) {
	items := make([]int, 80)
	for i := range items {
		items[i] = i
	}
	for n, want := range map[int][]int{0: nil, 3: {2, 1, 0}, 80: {79, 69, 59, 49, 39, 29, 19, 9}} {
		if got := event.Spread(items[:n]); !slices.Equal(got, want) {
			t.Errorf("of %d, got %v", n, got)
		}
	}
}
