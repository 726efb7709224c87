package decode

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
)

// The search for a wrapper runs for each defect, so it is bounded.
const (
	maxWrapperDepth      = 3
	maxWrapperCandidates = 16
)

// minMissing is how many required fields a wrapper must hide. With one field missing it is
// just a bad event, perhaps with a nested parent.
const minMissing = 2

// Wrapper is a place in a value where the event seems to be.
type Wrapper struct {
	Path      jsonpath.Path
	looksLike string
}

// candidate is an object within a value, or a string that may hold one.
type candidate struct {
	path  jsonpath.Path
	value jsontext.Value
}

// FindWrapper looks, shallowest first, for an object in the value that has more of the required
// fields than the event has. It only serves advice: nothing is ever stored from there.
func (m *Message) FindWrapper() (best Wrapper, found bool) {
	if m.Event.missing < minMissing {
		return Wrapper{}, false
	}
	fewestMissing := m.Event.missing
	var envelopeName string
	queue := []candidate{{jsonpath.Path{}, m.reader.unframed(m.source.Value)}}
	for i := 0; i < len(queue); i++ {
		c := queue[i]
		text, inString := scalar.UnquoteWhole(c.value)
		if inString {
			c.value = text
		}
		o := Object{reader: m.reader}
		o.parse("", c.value)
		if o.Failed() {
			continue
		}

		looksLike := envelopeName
		if len(c.path) == 0 {
			envelopeName = nameEnvelope(&o)
			looksLike = "a bare event"
			if inString {
				looksLike = "JSON held in a string"
			}
		}
		m.reader.ReadFields(&o)
		clearlyBetter := o.missing == 0 || o.missing+minMissing <= m.Event.missing
		if clearlyBetter && o.missing < fewestMissing {
			best = Wrapper{Path: c.path, looksLike: looksLike}
			fewestMissing = o.missing
		}

		if inString || len(c.path) == maxWrapperDepth {
			continue // No path leads into a string.
		}
		for _, member := range o.Members() {
			if len(queue) < maxWrapperCandidates && m.reader.mayWrap(member) {
				queue = append(queue, candidate{c.path.Child(string(member.Name)), member.Value})
			}
		}
	}
	return best, best.Path != nil
}

// mayWrap reports whether the event could be in a member, or beneath it.
func (r *Reader) mayWrap(member Member) bool {
	if member.Value.Kind() != '{' && !bytes.HasPrefix(member.Value, []byte(`"{`)) {
		return false
	}
	name := string(member.Name)
	for _, field := range r.Wanted {
		if jsonpath.Equal(field, name+"Id") {
			return false // It is a record that the event refers to, such as a city's Region.
		}
	}
	return jsonpath.Path{name}.Writable()
}

// nameEnvelope is for a person, who may know the envelope by name.
func nameEnvelope(root *Object) string {
	switch {
	case root.Lookup("specversion") != nil:
		return "a CloudEvents envelope"
	case root.Lookup("messageType") != nil && root.Lookup("message") != nil:
		return "a MassTransit envelope"
	case root.Lookup("schema") != nil && root.Lookup("payload") != nil:
		return "a Kafka Connect envelope"
	}
	return "an envelope"
}
