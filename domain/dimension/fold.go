package dimension

// Fold returns, for each entity in rows, the index of its snapshot with the
// greatest Stamp. Equal stamps are one event delivered twice; the first stays.
func Fold[R Row](rows []R) []int { return FoldBy(Rule{}, rows) }

// FoldBy is Fold in the order of a table's rule.
func FoldBy[R Row](rule Rule, rows []R) []int {
	winners := make([]int, 0, len(rows))
	slots := make(map[Key]int, len(rows))
	for i, row := range rows {
		slot, seen := slots[row.Key()]
		switch {
		case !seen:
			slots[row.Key()] = len(winners)
			winners = append(winners, i)
		case rule.Compare(row.Stamp(), rows[winners[slot]].Stamp()) > 0:
			winners[slot] = i
		}
	}
	return winners
}
