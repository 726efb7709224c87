package event

import "errors"

// Search finds the events for which a store has refused a batch. Events are named by their
// index in the batch.
type Search struct {
	// Candidates has, for each record, the events that may become its row. Each gets its turn
	// only if all before it are refused, so an event that another supersedes is never blamed.
	Candidates [][]int
	// Screen asks the store in one pass. It may miss a refusal.
	Screen func() (map[int]*Defect, error)
	// Try writes some records, each given as its candidates that are not refused. It returns a
	// *Defect if the store refuses any.
	Try func(records [][]int) error
	// Enough, unless it is nil, may end the search once an event has been found.
	Enough func() bool
}

var errEnough = errors.New("the search has found enough")

// Run returns some of the refused events: the batch is to be written again without them. It
// returns none only if every record has passed a Try.
func (s Search) Run() (map[int]*Defect, error) {
	screened, err := s.Screen()
	if err != nil {
		return nil, err
	}
	refused := map[int]*Defect{}
	for _, events := range s.Candidates {
		for ; len(events) > 0 && screened[events[0]] != nil; events = events[1:] {
			refused[events[0]] = screened[events[0]]
		}
	}
	if len(refused) > 0 {
		return refused, nil
	}
	return s.isolate()
}

// isolate tries every record's best candidate, then the next of those that were refused, and so on.
func (s Search) isolate() (map[int]*Defect, error) {
	refused := map[int]*Defect{}
	try := func(records [][]int) error {
		if len(refused) > 0 && s.Enough != nil && s.Enough() {
			return errEnough
		}
		return s.Try(records)
	}
	for records := s.Candidates; len(records) > 0; {
		var next [][]int
		err := Isolate(records, try, func(events []int, defect *Defect) {
			refused[events[0]] = defect
			if len(events) > 1 {
				next = append(next, events[1:])
			}
		})
		if errors.Is(err, errEnough) {
			break
		}
		if err != nil {
			return nil, err
		}
		records = next
	}
	return refused, nil
}

// Isolate finds the suspects that make try return a *Defect, and calls blame for each. It stops
// at any other error. Each suspect, in order, is either blamed or part of one try that succeeded.
//
// It goes through the suspects once, a piece at a time, and halves a piece that fails. After the
// first refusal, a piece is half the mean distance between the refusals so far. So rare refusals
// cost a few tries each, and common ones about one try for each suspect.
func Isolate[T any](suspects []T, try func([]T) error, blame func(T, *Defect)) error {
	// failing counts the next suspects that are known to include a refused one.
	var done, blamed, failing int
	for done < len(suspects) {
		step := len(suspects)
		if failing > 0 {
			step = failing / 2
		} else if blamed > 0 {
			step = done / blamed / 2
		}
		step = min(max(step, 1), len(suspects)-done)

		err := try(suspects[done : done+step])
		defect, refused := errors.AsType[*Defect](err)
		switch {
		case err == nil:
			done += step
			failing = max(failing-step, 0)
		case !refused:
			return err
		case step == 1:
			blame(suspects[done], defect)
			done++
			blamed++
			failing = 0
		default:
			failing = step
		}
	}
	return nil
}

// GroupBy sorts the indexes below n into one rising list for each key, in the order in which
// the keys first appear.
func GroupBy[K comparable](n int, key func(index int) K) [][]int {
	var groups [][]int
	places := make(map[K]int, n)
	for i := range n {
		place, seen := places[key(i)]
		if !seen {
			place = len(groups)
			places[key(i)] = place
			groups = append(groups, nil)
		}
		groups[place] = append(groups[place], i)
	}
	return groups
}
