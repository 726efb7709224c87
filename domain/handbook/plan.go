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

// Head returns r's.
func (r *Record) Head() Head { return Head{Key: r.Key(), Version: r.Version, Name: r.Name} }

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
	// Marks are those of the applied events that the inbox lacks.
	Marks   []Mark
	Renames []Rename
}

// Ceilings holds, for each record, the highest stored version that a batch would replace. A
// record above its ceiling will not be written, and so needs no lock.
type Ceilings map[Key]int64

// CeilingsOf returns those of events.
func CeilingsOf(events []Event, guard Guard) Ceilings {
	ceilings := make(Ceilings, len(events))
	for _, e := range events {
		key := e.Record.Key()
		ceiling, replaces := guard.ceiling(e.Record.Version)
		if !replaces {
			ceiling = -1 // Any would do: a lock too many is harmless.
		}
		if highest, seen := ceilings[key]; !seen || ceiling > highest {
			ceilings[key] = ceiling
		}
	}
	return ceilings
}

// slot follows one record through a batch.
type slot struct {
	Head
	stored    bool
	winner    *Record
	renamedBy int
}

const notRenamed = -1

// Plan plans events, given in partition order, against the stored records that they name. The
// version alone decides what is applied, since a newer event cannot be a redelivery. The inbox tells
// a duplicate from a stale event, and must hold those of their marks that are stored.
func (inbox Inbox) Plan(events []Event, stored []Head, guard Guard) Plan {
	slots := make([]slot, 0, len(events))
	index := make(map[Key]int, len(events))
	for _, head := range stored {
		index[head.Key] = len(slots)
		slots = append(slots, slot{Head: head, stored: true, renamedBy: notRenamed})
	}
	marks := make(Inbox, len(inbox)+len(events))
	maps.Copy(marks, inbox)

	plan := Plan{Outcomes: make([]event.Outcome, len(events))}
	for i, e := range events {
		key := e.Record.Key()
		at, exists := index[key]
		mark, marked := marks.find(e, exists)
		admitted := !exists || guard.Admits(slots[at].Version, e.Record.Version)
		switch {
		case !admitted && marked:
			plan.Outcomes[i] = event.Duplicate
			continue
		case !admitted:
			plan.Outcomes[i] = event.Stale
			continue
		case !exists:
			at = len(slots)
			index[key] = at
			slots = append(slots, slot{Head: Head{Key: key}, renamedBy: i})
		case slots[at].Name != e.Record.Name:
			slots[at].renamedBy = i
		}
		plan.Outcomes[i] = event.Applied
		slots[at].Head = e.Record.Head()
		slots[at].winner = e.Record
		if !marked && mark != (Mark{}) {
			marks[mark] = key.ID
			plan.Marks = append(plan.Marks, mark)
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
	p.Updates = slices.Grow(p.Updates, updates)
	p.Inserts = slices.Grow(p.Inserts, len(slots)-updates)
	for _, s := range slots {
		if s.stored {
			p.Updates = append(p.Updates, *s.winner)
		} else {
			p.Inserts = append(p.Inserts, *s.winner)
		}
		if s.renamedBy != notRenamed && s.Key.Kind.IsPlace() {
			p.Renames = append(p.Renames, Rename{Key: s.Key, Name: s.Name, Cause: s.renamedBy})
		}
	}
}
