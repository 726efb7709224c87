package handbook_test

import (
	"encoding/hex"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func TestAMarkCountsForOneRecord(t *testing.T) {
	first, second := offer(city(1, "A"), "m"), offer(record(handbook.City, 2, 1, "B"), "m")
	newer := offer(city(2, "C"), "m")

	plan := handbook.Inbox{}.Plan([]handbook.Event{first, second, second, newer}, nil, handbook.Newer)
	equal(t, "outcomes", plan.Outcomes, []event.Outcome{event.Applied, event.Applied, event.Duplicate, event.Applied})
	equal(t, "marks", plan.Marks, []handbook.Mark{first.Mark.For(1), first.Mark.For(2)})
}

func TestAMarkOfUnknownOwnerCountsForStoredRecordsOnly(t *testing.T) {
	stored, unseen := offer(city(1, "A"), "m"), offer(record(handbook.City, 2, 1, "C"), "m")
	plan := handbook.Inbox{stored.Mark: 0}.Plan([]handbook.Event{stored, unseen}, heads(city(1, "A")), handbook.Newer)
	equal(t, "outcomes", plan.Outcomes, []event.Outcome{event.Duplicate, event.Applied})
}

func TestAMarkOfFormat2CountsForItsRecordOnly(t *testing.T) {
	owner, other := offer(city(1, "A"), "m"), offer(record(handbook.City, 2, 1, "B"), "m")
	plan := handbook.Inbox{owner.Mark: 1}.Plan([]handbook.Event{owner, other}, heads(*owner.Record, *other.Record), handbook.Newer)
	equal(t, "outcomes", plan.Outcomes, []event.Outcome{event.Duplicate, event.Stale})
	equal(t, "marks to look up", other.AppendMarks(nil), []handbook.Mark{other.Mark.For(2), other.Mark})
}

func TestARecordsMarkIsHalfTheHashOfTheMarkAndTheID(t *testing.T) {
	mark := handbook.MarkOf(handbook.City, "m-1").For(7)
	equal(t, "mark", hex.EncodeToString(mark[:]), "24d7e51e5fcafdb9a7db21ceaf96daf1")
}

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

func TestAMarkedEventIsADuplicateUnlessItIsNewer(t *testing.T) {
	events := []handbook.Event{offer(city(9, "B"), "m"), offer(city(1, "B"), "m")}
	plan := handbook.Inbox{events[0].Mark: 1}.Plan(events, heads(city(5, "A")), handbook.Newer)
	equal(t, "outcomes", plan.Outcomes, []event.Outcome{event.Applied, event.Duplicate})
	equal(t, "marks", plan.Marks, nil)
}

func TestOnlyAnAppliedEventLeavesAMark(t *testing.T) {
	events := []handbook.Event{offer(city(5, "A"), "m"), offer(city(6, "A"), "m"), offer(city(6, "A"), "m"), offer(city(8, "A"), "n")}
	plan := handbook.Inbox{}.Plan(events, heads(city(5, "A")), handbook.Newer)
	equal(t, "outcomes", plan.Outcomes, []event.Outcome{event.Stale, event.Applied, event.Duplicate, event.Applied})
	equal(t, "marks", plan.Marks, []handbook.Mark{events[1].Mark.For(1), events[3].Mark.For(1)})
}

func TestKindsDoNotShareMarks(t *testing.T) {
	events := []handbook.Event{offer(city(1, "A"), "m"), offer(record(handbook.Country, 1, 1, "A"), "m")}
	equal(t, "outcomes", handbook.Inbox{}.Plan(events, nil, handbook.Newer).Outcomes, []event.Outcome{event.Applied, event.Applied})
}

func TestWithoutAMessageIDTheGuardAloneProtects(t *testing.T) {
	plan := handbook.Inbox{}.Plan(unmarked(city(1, "A"), city(2, "A"), city(2, "A")), nil, handbook.Newer)
	equal(t, "outcomes", plan.Outcomes, []event.Outcome{event.Applied, event.Applied, event.Stale})
	equal(t, "marks", plan.Marks, nil)
}
