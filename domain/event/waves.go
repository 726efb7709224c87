package event

import "github.com/google/uuid"

// Waves orders outgoing events for sending, given their aggregates in outbox order.
// The nth wave has the index of each aggregate's nth event. If each wave waits for
// the one before, no version overtakes one that the broker refuses.
func Waves(aggregates []uuid.UUID) [][]int {
	var waves [][]int
	earlier := make(map[uuid.UUID]int, len(aggregates))
	for i, aggregate := range aggregates {
		n := earlier[aggregate]
		earlier[aggregate]++
		if n == len(waves) {
			waves = append(waves, nil)
		}
		waves[n] = append(waves[n], i)
	}
	return waves
}
