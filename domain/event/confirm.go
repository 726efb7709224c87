package event

import (
	"errors"
	"maps"
	"slices"
)

// Why a refusal is not the fault of the refused data.
var (
	ErrRefusesAll   = errors.New("no other data is accepted in its place")
	ErrRefusalEnded = errors.New("it was accepted at the second try")
)

// Confirm returns nil if a store refuses suspect for its data. The store must accept one of
// controls, and then refuse suspect again, since an outage may have ended meanwhile.
func Confirm[T any](suspect T, controls []T, accepts func(T) (bool, error)) error {
	for _, control := range controls {
		accepted, err := accepts(control)
		if err != nil {
			return err
		}
		if !accepted {
			continue
		}
		accepted, err = accepts(suspect)
		if err == nil && accepted {
			return ErrRefusalEnded
		}
		return err
	}
	return ErrRefusesAll
}

// Doubts are a search's refusals that may be an outage. Only the first and the last of each rule
// are confirmed, so a run of refusals costs little more than finding them.
type Doubts struct {
	// last has a nil entry for a rule that has refused once.
	last map[string]func() error
}

// Raise notes a refusal. It confirms a rule's first at once, so that an outage ends the search.
func (d *Doubts) Raise(rule string, confirm func() error) error {
	if _, seen := d.last[rule]; seen {
		d.last[rule] = confirm
		return nil
	}
	if d.last == nil {
		d.last = map[string]func() error{}
	}
	d.last[rule] = nil
	return confirm()
}

// Resolve confirms each rule's last refusal, since an outage may have begun during the search.
func (d *Doubts) Resolve() error {
	for _, rule := range slices.Sorted(maps.Keys(d.last)) {
		if d.last[rule] == nil {
			continue
		}
		if err := d.last[rule](); err != nil {
			return err
		}
	}
	return nil
}

// maxControls bounds what an outage costs at each retry.
const maxControls = 8

// Spread picks controls from all over a batch, as refused events come in runs. It begins with the last.
func Spread[T any](items []T) []T {
	picked := make([]T, min(len(items), maxControls))
	for n := range picked {
		picked[n] = items[len(items)-1-n*len(items)/len(picked)]
	}
	return picked
}
