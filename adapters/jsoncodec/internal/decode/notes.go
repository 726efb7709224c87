package decode

import (
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
)

// Notes record what was asked of one event, and what came of it.
type Notes struct {
	// wanted are the fields asked for, in order, and texts those of them that are text.
	wanted, texts []string
	// required are those that were missed, and known the usual values of those that have any.
	required []string
	known    map[string][]string
	// Found are those that the event has, and Used is where each was looked for.
	Found []string
	Used  []jsonpath.Path

	Mistyped []string
	// NeedsEnums says that a text field came as a number, for which the Mapping has no names.
	NeedsEnums bool
	BadTimes   []string
	// TimeSource is the place of the metadata that gave the event's time, if any did.
	TimeSource string
}

// TakeNotes returns the Notes that reading o will fill.
func (o *Object) TakeNotes() *Notes {
	o.notes = &Notes{known: map[string][]string{}}
	return o.notes
}

// NoteText says that a field is read as text, so that a Mapping may give it Enums.
func (o *Object) NoteText(name string) {
	if o.notes != nil && !slices.Contains(o.notes.texts, name) {
		o.notes.texts = append(o.notes.texts, name)
	}
}

// NoteTextIfRead calls NoteText if get reads text. It tries get on an empty object, since
// a list may have no element to try it on.
func (o *Object) NoteTextIfRead(name string, get func(*Object)) {
	if o.notes != nil && slices.Contains(notesOnEmpty(get).texts, name) {
		o.NoteText(name)
	}
}

// notesOnEmpty learns which fields read asks for.
func notesOnEmpty(read func(*Object)) *Notes {
	var empty Object
	notes := empty.TakeNotes()
	read(&empty)
	return notes
}

// asked takes a nil p for a field under its own name.
func (n *Notes) asked(name string, p jsonpath.Path, found bool) {
	if slices.Contains(n.wanted, name) {
		return
	}
	if p == nil {
		p = jsonpath.Path{name}
	}
	n.wanted = append(n.wanted, name)
	n.Used = append(n.Used, p)
	if found {
		n.Found = append(n.Found, name)
	}
}

// badTime may be called on nil.
func (n *Notes) badTime(text []byte) {
	if n != nil {
		n.BadTimes = append(n.BadTimes, string(text))
	}
}
