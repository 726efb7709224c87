package handbook

import (
	"maps"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Event is a snapshot offered to the replica.
type Event struct {
	Record *Record
	Mark   Mark
}

// Head is as much of a stored record as a plan needs.
type Head struct {
	Key     Key
	Version int64
	Name    string
}

// Rename says that projects in a region or city must show this name (HR-6).
type Rename struct {
	Key  Key
	Name string
	// Cause is the index of the last event that changed the name.
	Cause int
}

// Plan is what a batch does to the replica. Its effect is that of applying the
// events one by one, but each record is written once.
type Plan struct {
	// Outcomes has an entry for each event.
	Outcomes []event.Outcome
	// Inserts and Updates are whole snapshots (HR-3 to HR-5), in key order.
	Inserts, Updates []Record
	// Marks are those of the applied events.
	Marks   []Mark
	Renames []Rename
}

// InboxPlan is a Plan for an inbox that knows the record of each mark.
type InboxPlan struct {
	Plan
	// MarkedIDs has the id of a record for each of Marks.
	MarkedIDs []int64
	// Reused has the index of each duplicate that is a newer version of its record.
	Reused []int
}

// slot follows one record through a batch.
type slot struct {
	Head
	stored    bool
	winner    *Record
	renamedBy int
}

const notRenamed = -1

// PlanBatch plans events, given in partition order, against the stored records
// that they name and those of their marks that are in the inbox. A mark counts for
// any record.
func PlanBatch(events []Event, stored []Head, marked []Mark, guard Guard) Plan {
	inbox := make(Inbox, len(marked))
	for _, mark := range marked {
		inbox[mark] = 0
	}
	return planBatch(events, stored, inbox, guard, Inbox.sharedMark).Plan
}

// Plan is PlanBatch, except that a mark counts for one record only.
func (inbox Inbox) Plan(events []Event, stored []Head, guard Guard) InboxPlan {
	return planBatch(events, stored, inbox, guard, Inbox.ownMark)
}

func planBatch(events []Event, stored []Head, inbox Inbox, guard Guard, markOf func(Inbox, Event, bool) (Mark, bool)) InboxPlan {
	slots := make([]slot, 0, len(events))
	index := make(map[Key]int, len(events))
	for _, head := range stored {
		index[head.Key] = len(slots)
		slots = append(slots, slot{Head: head, stored: true, renamedBy: notRenamed})
	}
	marks := make(Inbox, len(inbox)+len(events))
	maps.Copy(marks, inbox)

	plan := InboxPlan{Plan: Plan{Outcomes: make([]event.Outcome, len(events))}}
	for i, e := range events {
		key := e.Record.Key()
		at, exists := index[key]
		mark, duplicate := markOf(marks, e, exists)
		switch {
		case duplicate:
			if exists && e.Record.Version > slots[at].Version {
				plan.Reused = append(plan.Reused, i)
			}
			plan.Outcomes[i] = event.Duplicate
			continue
		case exists && !guard.admits(slots[at].Version, e.Record.Version):
			plan.Outcomes[i] = event.Stale
			continue
		case !exists:
			at, index[key] = len(slots), len(slots)
			slots = append(slots, slot{Head: Head{Key: key}, renamedBy: i})
		case slots[at].Name != e.Record.Name:
			slots[at].renamedBy = i
		}
		plan.Outcomes[i] = event.Applied
		slots[at].Version, slots[at].Name, slots[at].winner = e.Record.Version, e.Record.Name, e.Record
		if mark != (Mark{}) {
			marks[mark] = key.ID
			plan.Marks, plan.MarkedIDs = append(plan.Marks, mark), append(plan.MarkedIDs, key.ID)
		}
	}
	plan.collect(slots)
	return plan
}

func (p *Plan) collect(slots []slot) {
	slots = slices.DeleteFunc(slots, func(s slot) bool { return s.winner == nil })
	slices.SortFunc(slots, func(a, b slot) int { return a.Key.Compare(b.Key) })
	var updates int
	for _, s := range slots {
		if s.stored {
			updates++
		}
	}
	p.Updates, p.Inserts = slices.Grow(p.Updates, updates), slices.Grow(p.Inserts, len(slots)-updates)
	for _, s := range slots {
		if s.stored {
			p.Updates = append(p.Updates, *s.winner)
		} else {
			p.Inserts = append(p.Inserts, *s.winner)
		}
		if s.renamedBy != notRenamed && (s.Key.Kind == Region || s.Key.Kind == City) {
			p.Renames = append(p.Renames, Rename{Key: s.Key, Name: s.Name, Cause: s.renamedBy})
		}
	}
}
