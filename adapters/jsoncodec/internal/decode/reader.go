package decode

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Reader reads one sort of event in one format. It is safe for concurrent use.
type Reader struct {
	*Layout
	Mapping Mapping
	// ReadFields asks an Object for every field of the event, and Wanted are their names.
	ReadFields func(*Object)
	Wanted     []string

	// paths has an empty path for a field that is not read.
	paths map[string]jsonpath.Path
	enums map[string]map[int64]string
	known map[string][]string // as in Notes
	// payloadSubject is what a reason calls the payload. Making it for each event would allocate.
	payloadSubject string
}

// NewReader checks a format, and a mapping against the fields that readFields asks for.
// Its error is a *SettingError.
func NewReader(format Format, mapping Mapping, readFields func(*Object)) (*Reader, error) {
	layout, err := NewLayout(format)
	if err != nil {
		return nil, err
	}
	asked := notesOnEmpty(readFields)
	paths, err := parsePaths(mapping.Fields, asked)
	if err != nil {
		return nil, err
	}
	enums, err := checkEnums(mapping.Enums, asked.texts)
	if err != nil {
		return nil, err
	}
	return &Reader{
		Layout: layout, Mapping: mapping, ReadFields: readFields, Wanted: asked.wanted,
		paths: paths, enums: enums, known: asked.known, payloadSubject: "the payload at " + format.Payload,
	}, nil
}

// IsNone reports whether a Mapping's place for a field says that it is not read.
func IsNone(place string) bool { return strings.EqualFold(place, definition.None) }

// WithoutExtraColumns takes out of a mapping each none that is for no field of readFields, and returns their names.
func WithoutExtraColumns(mapping Mapping, readFields func(*Object)) (Mapping, []string) {
	wanted := notesOnEmpty(readFields).wanted
	mapping.Fields = maps.Clone(mapping.Fields)
	var extra []string
	for name, place := range mapping.Fields {
		if IsNone(place) && !slices.ContainsFunc(wanted, func(field string) bool { return jsonpath.Equal(field, name) }) {
			extra = append(extra, name)
			delete(mapping.Fields, name)
		}
	}
	return mapping, extra
}

func parsePaths(settings map[string]string, asked *Notes) (map[string]jsonpath.Path, error) {
	keys, err := matchKeys(settings, asked.wanted, "fields")
	if err != nil {
		return nil, err
	}
	paths := map[string]jsonpath.Path{}
	for field, key := range keys {
		if IsNone(settings[key]) {
			if slices.Contains(asked.required, field) {
				return nil, BadSetting("it cannot be none, since every event needs it; the path of a field called none is $.none", "fields", key)
			}
			paths[field] = jsonpath.Path{}
			continue
		}
		paths[field], err = jsonpath.ParseField(settings[key])
		if err != nil {
			return nil, BadSetting(err.Error(), "fields", key)
		}
	}
	return paths, nil
}

func checkEnums(settings map[string]map[int64]string, fields []string) (map[string]map[int64]string, error) {
	keys, err := matchKeys(settings, fields, "enums")
	if err != nil {
		return nil, err
	}
	enums := map[string]map[int64]string{}
	for field, key := range keys {
		names := settings[key]
		if slices.Contains(slices.Collect(maps.Values(names)), "") {
			return nil, BadSetting("every number needs a name", "enums", key)
		}
		enums[field] = names
	}
	return enums, nil
}

// PathOf returns where the Mapping puts a field, or nil if it is under its own name.
// It may be called on nil.
func (r *Reader) PathOf(field string) jsonpath.Path {
	if r == nil || len(r.paths) == 0 {
		return nil
	}
	return r.paths[field]
}

// Skips reports whether the Mapping says that a field is not read. It may be called on nil.
func (r *Reader) Skips(field string) bool {
	path := r.PathOf(field)
	return path != nil && len(path) == 0
}

// Message is a message that a Reader has opened.
type Message struct {
	Event Object
	// Envelope is the value's own object if Wrapped, which means that the event is within it.
	Envelope Object
	Wrapped  bool

	reader  *Reader
	source  event.Message
	headers [ItemCount][]byte
}

// messages spares each event the allocation of its objects.
var messages = sync.Pool{New: func() any { return new(Message) }}

// Open finds the event in source. The caller closes the result.
func (r *Reader) Open(source event.Message) *Message {
	m := messages.Get().(*Message) //nolint:forcetypeassert // The pool holds nothing else.
	m.reader = r
	m.source = source
	m.Event.reader = r
	m.readHeaders()

	subject := "the value"
	value := r.unframed(source.Value)
	if len(r.PayloadPath) > 0 {
		subject = r.payloadSubject
		value = m.unwrap(value)
		if m.Event.Failed() {
			return m
		}
	} else if len(value) < len(source.Value) {
		subject = "what follows the schema id"
	}
	if r.PayloadPath != nil {
		if text, isString := scalar.UnquoteWhole(value); isString {
			value = text
		}
	}
	m.Event.parse(subject, value)
	return m
}

func (r *Reader) unframed(value []byte) []byte {
	if r.Format.Framing == SchemaRegistry && len(value) >= framingBytes && value[0] == 0 {
		return value[framingBytes:]
	}
	return value
}

// unwrap returns the payload of an envelope. If there is none, the Event has the fault.
func (m *Message) unwrap(envelope []byte) (payload jsontext.Value) {
	m.Wrapped = true
	m.Envelope.parse("the value", envelope)
	if !m.Envelope.Failed() {
		payload = m.Envelope.at(m.reader.PayloadPath)
	}
	m.Event.fault = m.Envelope.fault
	if payload == nil || payload.Kind() == 'n' {
		m.Event.fail(event.CodeMissingField, m.reader.payloadSubject, "is missing")
	}
	return payload
}

// Err returns the event's defect once its fields have been read. The reason says so if a
// wrapper that the format does not describe is the likely cause.
func (m *Message) Err() error {
	f := cmp.Or(m.Event.fault, m.Envelope.fault)
	if f == nil {
		return nil
	}
	wrapper, found := m.FindWrapper()
	if !found {
		return f.defect()
	}
	advised := *f
	advised.format += "; it looks like %s, which `payload: %s` would read"
	advised.args = slices.Concat(f.args, []any{wrapper.looksLike, wrapper.Path})
	return advised.defect()
}

// Close ends the use of m and of its objects.
func (m *Message) Close() {
	if m.Wrapped {
		m.Envelope = Object{members: m.Envelope.members.emptied()}
		m.Wrapped = false
	}
	m.Event = Object{members: m.Event.members.emptied()}
	m.source = event.Message{}
	clear(m.headers[:])
	messages.Put(m)
}
