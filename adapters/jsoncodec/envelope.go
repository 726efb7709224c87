package jsoncodec

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/decode"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Envelope writes outgoing events in a Format. It is a ports.Envelope, and is safe for
// concurrent use.
type Envelope struct{ layout *decode.Layout }

// NewEnvelope returns the Envelope of a format, which cannot have a framing. Its error
// is a *SettingError.
func NewEnvelope(format Format) (*Envelope, error) {
	if format.Framing != "" {
		return nil, decode.BadSetting("outgoing events cannot be framed, since there is no schema id to give them", "framing")
	}
	l, err := decode.NewLayout(format)
	if err != nil {
		return nil, err
	}
	for item := range decode.ItemCount {
		if err := checkPlace(l, item); err != nil {
			return nil, err
		}
	}
	return &Envelope{l}, nil
}

// checkPlace refuses an item that would be written over the payload, or over an earlier item.
func checkPlace(l *decode.Layout, item decode.Item) error {
	place := l.Places[item]
	if place.Path != nil && len(l.PayloadPath) > 0 && overlap(place.Path, l.PayloadPath) {
		return decode.BadSetting(place.String()+" overlaps the payload", "metadata", item.String())
	}
	for earlier := range item {
		if !clash(place, l.Places[earlier]) {
			continue
		}
		moved, owner := item, earlier
		if l.InDefaultPlace(item) {
			moved, owner = earlier, item
		}
		return decode.BadSetting(place.String()+" is taken by "+owner.String(), "metadata", moved.String())
	}
	return nil
}

func overlap(a, b jsonpath.Path) bool { return a.Within(b) || b.Within(a) }

func clash(a, b decode.Place) bool {
	if a.Path != nil && b.Path != nil {
		return overlap(a.Path, b.Path)
	}
	return jsonpath.Equal(a.Header, b.Header)
}

// Wrap moves the value and the metadata of m, which is in the default format, to their places.
func (e *Envelope) Wrap(m event.Message) (event.Message, error) {
	var root node
	headers := make([]event.Header, 0, len(m.Headers))
	for _, h := range m.Headers {
		item, isItem := decode.ItemNamed(h.Name)
		if !isItem {
			headers = append(headers, h)
			continue
		}
		text := e.rewrite(item, h.Value)
		place := e.layout.Places[item]
		if place.Path == nil {
			headers = append(headers, event.Header{Name: place.Header, Value: text})
			continue
		}
		value, _ := jsontext.AppendQuote(nil, text) // it replaces what is not UTF-8
		root.put(place.Path, value)
	}
	m.Headers = headers
	if len(e.layout.PayloadPath) == 0 && len(root.children) == 0 {
		return m, nil
	}

	payload := ParseObject(m.Value)
	if err := payload.Err(); err != nil {
		return m, fmt.Errorf("the format needs a JSON payload: %w", err)
	}
	if len(e.layout.PayloadPath) > 0 {
		root.put(e.layout.PayloadPath, scalar.TrimBOM(m.Value))
	} else if err := root.addMembers(payload.core()); err != nil {
		return m, err
	}
	m.Value = root.appendTo(make([]byte, 0, len(m.Value)+512))
	return m, nil
}

// rewrite gives a time the format's layout and zone.
func (e *Envelope) rewrite(item decode.Item, text []byte) []byte {
	format := e.layout.Format
	isTime := item == decode.CreatedAt || item == decode.OccurredAt
	if !isTime || format.TimeLayout == "" && format.TimeZone == nil {
		return text
	}
	at, _ := scalar.DefaultTimes.Parse(text) // as event.Outgoing wrote it
	return at.In(e.layout.Times.Zone).AppendFormat(nil, cmp.Or(format.TimeLayout, "2006-01-02T15:04:05.0000000Z07:00"))
}

// node is a JSON value, or else an object of children.
type node struct {
	name     string
	value    []byte
	children []*node
}

func (n *node) put(p jsonpath.Path, value []byte) {
	for _, name := range p {
		i := slices.IndexFunc(n.children, func(child *node) bool { return jsonpath.Equal(child.name, name) })
		if i < 0 {
			i = len(n.children)
			n.children = append(n.children, &node{name: name})
		}
		n = n.children[i]
	}
	n.value = value
}

// addMembers puts the fields of a bare event beside its metadata.
func (n *node) addMembers(payload *decode.Object) error {
	for _, child := range n.children {
		if payload.Lookup(child.name) != nil {
			return fmt.Errorf("the format puts metadata in %s, which is a field of the payload", child.name)
		}
	}
	for _, m := range payload.Members() {
		n.children = append(n.children, &node{name: string(m.Name), value: m.Value})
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
