package handbook_test

import (
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func TestAMarkCountsForOneRecord(t *testing.T) {
	first, second := offer(city(1, "A"), "m"), offer(record(handbook.City, 2, 1, "B"), "m")
	newer := offer(city(2, "C"), "m")

	plan := handbook.Inbox{}.Plan([]handbook.Event{first, second, second, newer}, nil, handbook.Newer)
	equal(t, "outcomes", plan.Outcomes, []event.Outcome{event.Applied, event.Applied, event.Duplicate, event.Duplicate})
	equal(t, "marks", plan.Marks, []handbook.Mark{first.Mark, first.Mark.For(2)})
	equal(t, "their records", plan.MarkedIDs, []int64{1, 2})
	equal(t, "newer versions skipped", plan.Reused, []int{3})
}

func TestAMarkOfUnknownOwnerCountsForStoredRecordsOnly(t *testing.T) {
	stored, unseen := offer(city(2, "B"), "m"), offer(record(handbook.City, 2, 1, "C"), "m")
	plan := handbook.Inbox{stored.Mark: 0}.Plan([]handbook.Event{stored, unseen}, heads(city(1, "A")), handbook.Newer)
	equal(t, "outcomes", plan.Outcomes, []event.Outcome{event.Duplicate, event.Applied})
}
