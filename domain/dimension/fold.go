package dimension

import (
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Fold returns, for each entity in rows, the index of its snapshot with the
// greatest Stamp. Equal stamps are one event delivered twice; the first stays.
func Fold[R Row](rows []R) []int {
	winners := make([]int, 0, len(rows))
	slots := make(map[Key]int, len(rows))
	for i, row := range rows {
		slot, seen := slots[row.Key()]
		switch {
		case !seen:
			slots[row.Key()] = len(winners)
			winners = append(winners, i)
		case row.Stamp().Compare(rows[winners[slot]].Stamp()) > 0:
			winners[slot] = i
		}
	}
	return winners
}

// Outranked returns the index of each row that has a higher version than its entity's
// winner in Fold, and so lost only by its time.
func Outranked[R Row](rows []R, winners []int) []int {
	if len(winners) == len(rows) {
		return nil
	}
	versions := make(map[Key]int64, len(winners))
	for _, i := range winners {
		versions[rows[i].Key()] = rows[i].Stamp().SourceVersion
	}
	var outranked []int
	for i, row := range rows {
		if row.Stamp().SourceVersion > versions[row.Key()] {
			outranked = append(outranked, i)
		}
	}
	return outranked
}

// Candidates returns, for each entity in rows, the indexes of its snapshots in the order in
// which they win: Fold's winner first, and each of the others if all before it are refused.
func Candidates[R Row](rows []R) [][]int {
	entities := event.GroupBy(len(rows), func(i int) Key { return rows[i].Key() })
	for _, snapshots := range entities {
		slices.SortStableFunc(snapshots, func(a, b int) int { return rows[b].Stamp().Compare(rows[a].Stamp()) })
	}
	return entities
}
