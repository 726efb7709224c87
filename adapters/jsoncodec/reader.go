package jsoncodec

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// reader reads one sort of event in one format.
type reader struct {
	*layout
	mapping Mapping
	// read asks an Object for every field of the event.
	read   func(*Object)
	wanted []string
	fields map[string]path
	enums  map[string]map[int64]string
}

func newReader(format Format, mapping Mapping, read func(*Object)) (*reader, error) {
	layout, err := format.layout()
	if err != nil {
		return nil, err
	}
	empty := Object{notes: new(notes)}
	read(&empty)
	r := &reader{
		layout: layout, mapping: mapping, read: read, wanted: empty.notes.wanted,
		fields: map[string]path{}, enums: map[string]map[int64]string{},
	}

	fields, err := byKnownName(mapping.Fields, r.wanted, "fields")
	if err != nil {
		return nil, err
	}
	for name, field := range fields {
		if r.fields[name], err = parseFieldPath(field.value); err != nil {
			return nil, badSetting(err.Error(), "fields", field.key)
		}
	}
	enums, err := byKnownName(mapping.Enums, empty.notes.texts, "enums")
	if err != nil {
		return nil, err
	}
	for name, enum := range enums {
		if r.enums[name] = enum.value; slices.Contains(slices.Collect(maps.Values(enum.value)), "") {
			return nil, badSetting("every number needs a name", "enums", enum.key)
		}
	}
	return r, nil
}

func (r *reader) pathOf(field string) path {
	if r == nil || len(r.fields) == 0 {
		return nil
	}
	return r.fields[field]
}

// reading is one message that has been unwrapped.
type reading struct {
	*reader
	message event.Message
	event   Object
	// envelope is the value's own object, if that is not the event.
	envelope Object
	wrapped  bool
}

// readings spares each event the allocation of its objects.
var readings = sync.Pool{New: func() any { return new(reading) }}

// open finds the event in m. The caller closes the result.
func (r *reader) open(m event.Message) *reading {
	in := readings.Get().(*reading) //nolint:forcetypeassert // The pool holds nothing else.
	in.reader, in.message, in.event.reader = r, m, r

	what, value := "the value", r.unframed(m.Value)
	if len(r.payload) > 0 {
		in.wrapped = true
		if in.envelope.parse(what, value); in.envelope.defect == nil {
			what, value = "the payload at "+r.Payload, in.envelope.at(r.payload)
		}
		if in.event.defect = in.envelope.defect; in.event.defect != nil {
			return in
		}
		if value == nil || jsontext.Value(value).Kind() == 'n' {
			in.event.failWith(event.CodeMissingField, what+" is missing")
			return in
		}
	} else if len(value) < len(m.Value) {
		what = "what follows the schema id"
	}
	if r.payload != nil {
		if text, held := heldText(value); held {
			value = text
		}
	}
	in.event.parse(what, value)
	return in
}

func (r *reader) unframed(value []byte) []byte {
	if r.Framing == SchemaRegistry && len(value) >= framingBytes && value[0] == 0 {
		return value[framingBytes:]
	}
	return value
}

// heldText returns the text of a value that is one JSON string.
func heldText(value []byte) ([]byte, bool) {
	value = bytes.TrimSpace(bytes.TrimPrefix(value, byteOrderMark))
	if len(value) == 0 || value[0] != '"' {
		return nil, false
	}
	text, err := jsontext.AppendUnquote(make([]byte, 0, len(value)), value)
	return text, err == nil
}

// root is the object in which the paths of metadata start.
func (in *reading) root() *Object {
	if in.wrapped {
		return &in.envelope
	}
	return &in.event
}

// err returns the event's defect once its fields have been read, and says so if a
// wrapper that the format does not describe is the likely cause.
func (in *reading) err() error {
	defect := cmp.Or(in.event.defect, in.envelope.defect)
	if defect == nil {
		return nil
	}
	if found, ok := in.findWrapper(); ok {
		return event.Defectf(defect.Code, "%s; it looks like %s, which `payload: %s` would read", defect.Reason, found.looksLike, found.path)
	}
	return defect
}

func (in *reading) close() {
	if in.wrapped {
		in.envelope, in.wrapped = Object{}, false
	}
	in.event, in.message = Object{}, event.Message{}
	readings.Put(in)
}
