package handbook_test

import (
	"encoding/hex"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// Marks are stored, so these values must never change. They come from sha256sum.
func TestAMarkIsHalfTheHashOfTheIdempotencyKey(t *testing.T) {
	for kind, want := range map[handbook.Kind]string{
		handbook.Country:  "a50d888ceec070857e6127890e974211",
		handbook.Region:   "3bf9987665b5a9336c7d4e748672b39c",
		handbook.City:     "918eecac8ead9fccd52a97ff806aa4e5",
		handbook.Currency: "9a243e5ef24c0d0a0dcc59524ca4ec80",
	} {
		mark := handbook.MarkOf(kind, "m-1")
		equal(t, kind.String(), hex.EncodeToString(mark[:]), want)
	}
}

func TestAMarkedEventIsADuplicateWhateverItsVersion(t *testing.T) {
	events := []handbook.Event{offer(city(9, "B"), "m"), offer(city(1, "B"), "m")}
	plan := handbook.PlanBatch(events, heads(city(5, "A")), []handbook.Mark{events[0].Mark}, handbook.Newer)
	equal(t, "plan", plan, handbook.Plan{Outcomes: []event.Outcome{event.Duplicate, event.Duplicate}})
}

func TestOnlyAnAppliedEventLeavesAMark(t *testing.T) {
	events := []handbook.Event{offer(city(5, "A"), "m"), offer(city(6, "A"), "m"), offer(city(7, "A"), "m"), offer(city(8, "A"), "n")}
	plan := handbook.PlanBatch(events, heads(city(5, "A")), nil, handbook.Newer)
	equal(t, "outcomes", plan.Outcomes, []event.Outcome{event.Stale, event.Applied, event.Duplicate, event.Applied})
	equal(t, "marks", plan.Marks, []handbook.Mark{events[1].Mark, events[3].Mark})
}

func TestKindsDoNotShareMarks(t *testing.T) {
	events := []handbook.Event{offer(city(1, "A"), "m"), offer(record(handbook.Country, 1, 1, "A"), "m")}
	equal(t, "outcomes", handbook.PlanBatch(events, nil, nil, handbook.Newer).Outcomes, []event.Outcome{event.Applied, event.Applied})
}

func TestWithoutAMessageIDTheGuardAloneProtects(t *testing.T) {
	plan := handbook.PlanBatch(unmarked(city(1, "A"), city(2, "A"), city(2, "A")), nil, nil, handbook.Newer)
	equal(t, "outcomes", plan.Outcomes, []event.Outcome{event.Applied, event.Applied, event.Stale})
	equal(t, "marks", plan.Marks, nil)
}
