package dimension

import "cmp"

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

// Blocking returns the index of each refused row that would beat all of its entity's accepted
// rows in Fold. The other refused rows lose to an accepted one, and so are never inserted.
func Blocking[R Row](rows []R, refused func(index int) bool) []int {
	best := map[Key]int{}
	beatsBest := func(i int) bool {
		other, exists := best[rows[i].Key()]
		return !exists || cmp.Or(rows[i].Stamp().Compare(rows[other].Stamp()), other-i) > 0
	}
	for i, row := range rows {
		if !refused(i) && beatsBest(i) {
			best[row.Key()] = i
		}
	}
	var blocking []int
	for i := range rows {
		if refused(i) && beatsBest(i) {
			blocking = append(blocking, i)
		}
	}
	return blocking
}
