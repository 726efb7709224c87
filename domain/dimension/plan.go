package dimension

import (
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Offer is an event on its way into a table.
type Offer struct {
	Key Key
	Stamp
	// OwnTime is false if the time is only Kafka's timestamp.
	OwnTime bool
	// Frontier is the latest time of the rows that came before the event. A stored row that is
	// later has come after it, so the event is delivered again, unless it is Unseen.
	Frontier time.Time
	// Unseen says that no consumer has had the event before. A later row is then a replay's or a repair's.
	Unseen bool
	// Recent says of a repair that its event came after the damage was found. A row of its version
	// is then its own.
	Recent bool
}

// Plan is what a batch does to a table. Its effect is that of applying the offers one by one, but
// each entity is written once.
type Plan struct {
	// Steps has one for each offer.
	Steps []Step
	// Winners are the offers to insert.
	Winners []int
	// Lowering are the offers that replace a higher version, by their own later time.
	Lowering []int
}

// Step is what becomes of one offer.
type Step struct {
	Outcome event.Outcome
	// At is the time with which its row is stored, if it is.
	At time.Time
	// Reached is the latest time that its entity's row can have, from this offer and those before it.
	Reached time.Time
	// Fallback is the offer to insert if the table refuses this one, or NoOffer.
	Fallback int
}

// NoOffer is the index of none.
const NoOffer = -1

// slot follows one entity through a batch.
type slot struct {
	row Stamp
	// stored says that row is the table's, and that no offer has been its own event yet.
	stored bool
	// reach is the latest time that the redelivered offers so far can have been stored with.
	reach  time.Time
	winner int
}

// Plan plans offers, given in partition order, against the stamps that were looked up.
func (r Rule) Plan(offers []Offer, stored Stamps) Plan {
	plan := Plan{Steps: make([]Step, len(offers))}
	slots := make([]slot, 0, len(offers))
	index := make(map[Key]int, len(offers))
	for i, offer := range offers {
		at, seen := index[offer.Key]
		if !seen {
			row, exists := stored[offer.Key]
			at = len(slots)
			index[offer.Key] = at
			slots = append(slots, slot{row: row, stored: exists, winner: NoOffer})
			if !exists {
				plan.Steps[i] = slots[at].apply(i, offer.Stamp)
				continue
			}
		}
		before := slots[at]
		plan.Steps[i] = r.step(&slots[at], i, offer)
		switch applied := plan.Steps[i].Outcome == event.Applied; {
		case applied && offer.SourceVersion < before.row.SourceVersion:
			plan.Lowering = append(plan.Lowering, i)
		case !applied && before.winner != NoOffer:
			// Without that winner this offer might win, which only a new plan can tell.
			plan.Steps[before.winner].Fallback = NoOffer
		}
	}

	plan.Winners = make([]int, 0, len(slots))
	for _, s := range slots {
		if s.winner != NoOffer {
			plan.Winners = append(plan.Winners, s.winner)
		}
	}
	return plan
}

func (r Rule) step(s *slot, i int, offer Offer) Step {
	redelivered := s.stored && !offer.Unseen && s.row.UpsertedAt.After(offer.Frontier)
	at, wins := r.Succeed(s.row, offer.Stamp, offer.OwnTime)
	postdated := !at.Equal(offer.UpsertedAt)
	if wins && (!redelivered || !postdated) {
		return s.apply(i, Stamp{UpsertedAt: at, SourceVersion: offer.SourceVersion})
	}

	step := Step{Outcome: event.Stale, Reached: s.row.UpsertedAt, Fallback: NoOffer}
	if redelivered {
		// At its first delivery it was stored with its own time, or a tick past a row before it.
		s.reach = later(offer.UpsertedAt, later(s.reach, offer.Frontier).Add(r.Tick))
		if s.reach.Before(s.row.UpsertedAt) {
			step.Reached = s.reach
			return step
		}
	}
	if s.stored && offer.SourceVersion == s.row.SourceVersion {
		// The row may be this event's, from an insert that a materialized view has missed. Another
		// insert brings it to the view, and loses in the table.
		s.stored = false
		s.winner = i
		step.At = offer.UpsertedAt
	}
	return step
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (s *slot) apply(i int, row Stamp) Step {
	step := Step{Outcome: event.Applied, At: row.UpsertedAt, Reached: row.UpsertedAt, Fallback: s.winner}
	*s = slot{row: row, winner: i}
	return step
}

// Candidates returns, for each winner, itself and then its fallbacks.
func (p Plan) Candidates() [][]int {
	entities := make([][]int, len(p.Winners))
	for n, winner := range p.Winners {
		for i := winner; i != NoOffer; i = p.Steps[i].Fallback {
			entities[n] = append(entities[n], i)
		}
	}
	return entities
}

// PlanRepairs is Plan for events that an audit has found to be the right ones. Of several for one
// entity the last counts.
func (r Rule) PlanRepairs(offers []Offer, stored Stamps, mayLower bool) Plan {
	plan := Plan{Steps: make([]Step, len(offers))}
	planned := make(map[Key]bool, len(offers))
	for i, offer := range slices.Backward(offers) {
		at, ok := offer.UpsertedAt, true
		if row, exists := stored[offer.Key]; exists {
			at, ok = r.Repair(row, offer, mayLower)
		}
		plan.Steps[i] = Step{Outcome: event.Stale, Fallback: NoOffer}
		if ok && !planned[offer.Key] {
			plan.Steps[i] = Step{Outcome: event.Applied, At: at, Reached: at, Fallback: NoOffer}
			plan.Winners = append(plan.Winners, i)
		}
		planned[offer.Key] = true
	}
	slices.Reverse(plan.Winners)
	return plan
}
