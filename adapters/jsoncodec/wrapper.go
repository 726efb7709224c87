package jsoncodec

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// The search for a wrapper runs for each defect, so it is bounded.
const (
	maxWrapperDepth  = 3
	maxWrapperPlaces = 16
)

// wrapper is a place in a value where the event seems to be.
type wrapper struct {
	path      path
	looksLike string
	missing   int
}

// findWrapper looks for an object in the value that has more of the required fields
// than the event has. It only words a reason: nothing is ever read from there.
func (in *reading) findWrapper() (wrapper, bool) {
	// With one field missing it is just a bad event, perhaps with a nested parent.
	if in.event.missing < 2 {
		return wrapper{}, false
	}
	type place struct {
		path  path
		value jsontext.Value
	}
	best, name := wrapper{missing: in.event.missing}, "an envelope"
	places := []place{{path{}, in.unframed(in.message.Value)}}
	for i := 0; i < len(places); i++ {
		at, o := places[i], Object{reader: in.reader}
		text, held := heldText(at.value)
		if held {
			at.value = text
		}
		if o.parse("", at.value); o.defect != nil {
			continue
		}
		if i == 0 {
			name = wrapperName(&o, held)
		}
		if in.read(&o); o.missing < best.missing && (o.missing == 0 || o.missing+2 <= in.event.missing) {
			best = wrapper{path: at.path, looksLike: name, missing: o.missing}
		}
		for _, m := range o.members() {
			nested := m.value.Kind() == '{' || bytes.HasPrefix(m.value, []byte(`"{`))
			if nested && !held && in.mayWrap(string(m.name)) && len(at.path) < maxWrapperDepth && len(places) < maxWrapperPlaces {
				places = append(places, place{append(slices.Clone(at.path), string(m.name)), m.value})
			}
		}
	}
	if best.path != nil && len(best.path) == 0 && name != heldName {
		best.looksLike = "a bare event"
	}
	return best, best.path != nil
}

// mayWrap rules out a record that the event refers to, such as a city's Region.
func (r *reader) mayWrap(name string) bool {
	return isPathName(name) && !slices.ContainsFunc(r.wanted, func(field string) bool { return fold(field) == fold(name)+"id" })
}

const heldName = "JSON held in a string"

// wrapperName is for a person, who may know the wrapper by name.
func wrapperName(root *Object, held bool) string {
	switch {
	case held:
		return heldName
	case root.lookup("specversion") != nil:
		return "a CloudEvents envelope"
	case root.lookup("messageType") != nil && root.lookup("message") != nil:
		return "a MassTransit envelope"
	case root.lookup("schema") != nil && root.lookup("payload") != nil:
		return "a Kafka Connect envelope"
	}
	return "an envelope"
}
