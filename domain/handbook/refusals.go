package handbook

import (
	"cmp"
	"math"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Candidates returns, for each record that a plan writes, the indexes of the events that may become
// its row: the plan's winner first, and each of the others if all before it are refused.
func Candidates(events []Event, stored map[Key]Head, guard Guard) [][]int {
	var all [][]int
	for _, record := range event.GroupBy(len(events), func(i int) Key { return events[i].Record.Key() }) {
		head, exists := stored[events[record[0]].Record.Key()]
		candidates := slices.DeleteFunc(record, func(i int) bool {
			return exists && !guard.Admits(head.Version, events[i].Record.Version)
		})
		if len(candidates) == 0 {
			continue
		}
		slices.SortFunc(candidates, func(a, b int) int { return guard.rank(events, a, b) })
		all = append(all, candidates)
	}
	return all
}

// rank puts first the one of two events of a record that would be left in the row.
func (g Guard) rank(events []Event, a, b int) int {
	higherVersion := cmp.Compare(events[b].Record.Version, events[a].Record.Version)
	switch g {
	case Unguarded:
		return cmp.Compare(b, a)
	case NotOlder:
		return cmp.Or(higherVersion, cmp.Compare(b, a))
	default:
		return cmp.Or(higherVersion, cmp.Compare(a, b))
	}
}

// controlName is a name that no rule about names is likely to refuse.
const controlName = "Control"

// Controls returns records that do what a refused one does, with data that should pass. If a store
// takes one of them, its refusal was about the data, and no outage. stored is empty for a new record.
// Otherwise it holds the record as it is stored, and perhaps another, in case the rule is about the id.
func Controls(refused Record, stored []Record) []Record {
	renamed := refused
	renamed.Name = controlName
	if len(stored) == 0 {
		moved := refused
		moved.ID = math.MaxInt32 - refused.ID%math.MaxInt16 // unlikely to be in use
		return []Record{renamed, moved, {Kind: refused.Kind, ID: moved.ID, Name: controlName, Version: refused.Version}}
	}

	renames := slices.ContainsFunc(stored, func(r Record) bool { return r.ID == refused.ID && r.Name != refused.Name })
	var controls []Record
	for _, control := range stored {
		control.Version++
		if renames {
			control.Name = similarName(control.Name)
		}
		controls = append(controls, control)
	}
	return append(controls, renamed)
}

// similarName returns another name in the same alphabet, and if possible no longer.
func similarName(name string) string {
	if letters := []rune(name); len(letters) > 1 {
		return string(letters[:len(letters)-1])
	}
	return name + name
}
