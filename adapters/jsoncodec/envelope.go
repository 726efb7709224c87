package jsoncodec

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Envelope writes outgoing events in a Format. It is a ports.Envelope, and is safe for
// concurrent use.
type Envelope struct{ layout *layout }

// NewEnvelope returns the Envelope of a format, which cannot have a framing. Its error
// is a *SettingError.
func NewEnvelope(format Format) (*Envelope, error) {
	if format.Framing != "" {
		return nil, badSetting("outgoing events cannot be framed, since there is no schema id to give them", "framing")
	}
	l, err := format.layout()
	if err != nil {
		return nil, err
	}
	for item, place := range l.items {
		if place.path != nil && len(l.payload) > 0 && overlap(place.path, l.payload) {
			return nil, badSetting(place.path.String()+" overlaps the payload", "metadata", itemNames[item])
		}
		for other := range item {
			if clash(place, l.items[other]) {
				if place.header == itemNames[item] {
					item, other = other, item // the one that was set is at fault
				}
				return nil, badSetting(place.String()+" is taken by "+itemNames[other], "metadata", itemNames[item])
			}
		}
	}
	return &Envelope{l}, nil
}

func overlap(a, b path) bool { return a.within(b) || b.within(a) }

func clash(a, b location) bool {
	if a.path != nil && b.path != nil {
		return overlap(a.path, b.path)
	}
	return fold(a.header) == fold(b.header)
}

// Wrap moves the value and the metadata of m, which is in the default format, to their places.
func (e *Envelope) Wrap(m event.Message) (event.Message, error) {
	var root node
	headers := make([]event.Header, 0, len(m.Headers))
	for _, h := range m.Headers {
		item := slices.Index(itemNames[:], h.Name)
		if item < 0 {
			headers = append(headers, h)
			continue
		}
		text, place := e.rewrite(item, h.Value), e.layout.items[item]
		if place.path == nil {
			headers = append(headers, event.Header{Name: place.header, Value: text})
			continue
		}
		value, _ := jsontext.AppendQuote(nil, text) // it replaces what is not UTF-8
		root.put(place.path, value)
	}
	m.Headers = headers
	if len(e.layout.payload) == 0 && len(root.children) == 0 {
		return m, nil
	}

	payload := ParseObject(m.Value)
	if err := payload.Err(); err != nil {
		return m, fmt.Errorf("the format needs a JSON payload: %w", err)
	}
	if len(e.layout.payload) > 0 {
		root.put(e.layout.payload, bytes.TrimPrefix(m.Value, byteOrderMark))
	} else if err := root.addMembers(&payload); err != nil {
		return m, err
	}
	m.Value = root.appendTo(make([]byte, 0, len(m.Value)+512))
	return m, nil
}

// rewrite gives a time the format's layout and zone.
func (e *Envelope) rewrite(item int, text []byte) []byte {
	if item != itemCreatedAt && item != itemOccurredAt || e.layout.TimeLayout == "" && e.layout.TimeZone == nil {
		return text
	}
	at, _ := defaultTimes.parse(text) // as event.Outgoing wrote it
	return at.In(e.layout.times.zone).AppendFormat(nil, cmp.Or(e.layout.TimeLayout, "2006-01-02T15:04:05.0000000Z07:00"))
}

// node is a JSON value, or else an object of children.
type node struct {
	name     string
	value    []byte
	children []*node
}

func (n *node) put(p path, value []byte) {
	for _, name := range p {
		i := slices.IndexFunc(n.children, func(child *node) bool { return fold(child.name) == fold(name) })
		if i < 0 {
			i, n.children = len(n.children), append(n.children, &node{name: name})
		}
		n = n.children[i]
	}
	n.value = value
}

// addMembers puts the fields of a bare event beside its metadata.
func (n *node) addMembers(payload *Object) error {
	for _, child := range n.children {
		if payload.lookup(child.name) != nil {
			return fmt.Errorf("the format puts metadata in %s, which is a field of the payload", child.name)
		}
	}
	for _, m := range payload.members() {
		n.children = append(n.children, &node{name: string(m.name), value: m.value})
	}
	return nil
}

func (n *node) appendTo(out []byte) []byte {
	if n.value != nil {
		return append(out, n.value...)
	}
	out = append(out, '{')
	for i, child := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		out, _ = jsontext.AppendQuote(out, child.name)
		out = child.appendTo(append(out, ':'))
	}
	return append(out, '}')
}
