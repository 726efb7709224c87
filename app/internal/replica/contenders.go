package replica

import (
	"cmp"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// contest is the events that may become one record's row. The plan's winner is first,
// and each of the others wins if all before it are refused.
type contest struct {
	events []int
	// stored is nil for a new record.
	stored  *handbook.Head
	renames bool
}

// contestsOf returns a contest for each record that plan writes, in the order of the events.
func contestsOf(events []*Event, plan handbook.InboxPlan, stored []handbook.Head, guard handbook.Guard) (contests []contest) {
	heads := make(map[handbook.Key]*handbook.Head, len(stored))
	for i, head := range stored {
		heads[head.Key] = &stored[i]
	}
	renamed := make(map[handbook.Key]bool, len(plan.Renames))
	for _, rename := range plan.Renames {
		renamed[rename.Key] = true
	}
	for _, record := range groupByRecord(events) {
		key := events[record[0]].Row.Key()
		c := contest{stored: heads[key], renames: renamed[key]}
		for _, i := range record {
			if plan.Outcomes[i] == event.Applied {
				c.events = append(c.events[:0], i)
			}
		}
		if len(c.events) == 0 {
			continue
		}
		if len(record) > 1 && !reusesMessageID(events, record) {
			c.events = append(c.events, c.runnersUp(events, record, plan.Outcomes, guard)...)
		}
		contests = append(contests, c)
	}
	return contests
}

func (c contest) runnersUp(events []*Event, record []int, outcomes []event.Outcome, guard handbook.Guard) []int {
	record = slices.DeleteFunc(slices.Clone(record), func(i int) bool {
		version := events[i].Row.Version
		stale := c.stored != nil && guard != handbook.Unguarded &&
			(version < c.stored.Version || version == c.stored.Version && guard == handbook.Newer)
		return stale || i == c.events[0] || outcomes[i] == event.Duplicate
	})
	if guard != handbook.Newer { // Among equal versions, the last wins.
		slices.Reverse(record)
	}
	if guard != handbook.Unguarded {
		slices.SortStableFunc(record, func(a, b int) int { return cmp.Compare(events[b].Row.Version, events[a].Row.Version) })
	}
	return record
}

// reusesMessageID reports whether two versions share one. Which of them is the duplicate
// then depends on what is refused, and only a new plan can tell.
func reusesMessageID(events []*Event, record []int) bool {
	versions := make(map[string]int64, len(record))
	for _, i := range record {
		id, version := events[i].Meta.MessageID, events[i].Row.Version
		if other, seen := versions[id]; seen && id != "" && other != version {
			return true
		}
		versions[id] = version
	}
	return false
}
