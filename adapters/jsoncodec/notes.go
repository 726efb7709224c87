package jsoncodec

import "slices"

// notes record what was asked of one event, for an Inspection.
type notes struct {
	// wanted are the fields asked for, in order, and texts those of them that are text.
	wanted, texts []string
	// found are those that the event has, and used is where they were looked for.
	found []string
	used  []path

	mistyped   []string
	badTimes   []string
	timeSource string
}

// asked takes a nil p for a field under its own name.
func (n *notes) asked(name string, p path, found bool) {
	if slices.Contains(n.wanted, name) {
		return
	}
	if p == nil {
		p = path{name}
	}
	if n.wanted, n.used = append(n.wanted, name), append(n.used, p); found {
		n.found = append(n.found, name)
	}
}

// askedText may be called on nil.
func (n *notes) askedText(name string) {
	if n != nil && !slices.Contains(n.texts, name) {
		n.texts = append(n.texts, name)
	}
}
