package jsoncodec

import (
	"cmp"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
)

const (
	// maxExtras bounds the ignored names that a survey keeps of each sort.
	maxExtras     = 100
	maxExtraDepth = 3
)

// survey is what one reader makes of a sample.
type survey struct {
	*reader
	messages     []event.Message
	readMetadata func(*reading)

	found, mistyped map[string]bool
	seenItems       [itemCount]bool
	timeSources     map[string]int
	badTimes        []string
	// wrappers counts the defective events by the path that would read them.
	wrappers map[string]int
	sound    int

	// What was not read: in the event, around it, and in headers.
	inside, around, headers extras
}

// extras are values that were not read, by path or header name.
type extras map[string]*extra

type extra struct {
	path path // nil for a header
	// values has the first of its texts.
	values []string
	// repeatsEvent says that one of them is also among the event's own values.
	repeatsEvent bool
	// nested says that its parent was not read either.
	nested bool
}

func newSurvey(r *reader, messages []event.Message, readMetadata func(*reading)) *survey {
	s := &survey{
		reader: r, messages: messages, readMetadata: readMetadata,
		found: map[string]bool{}, mistyped: map[string]bool{}, timeSources: map[string]int{}, wrappers: map[string]int{},
		inside: extras{}, around: extras{}, headers: extras{},
	}
	for _, m := range messages {
		s.add(m)
	}
	return s
}

// with surveys the sample again under another format or mapping.
func (s *survey) with(format Format, mapping Mapping) *survey {
	r, err := newReader(format, mapping, s.read)
	if err != nil {
		return s
	}
	return newSurvey(r, s.messages, s.readMetadata)
}

func (s *survey) add(m event.Message) {
	in := s.open(m)
	defer in.close()
	n := new(notes)
	in.event.notes = n
	s.read(&in.event)
	s.readMetadata(in)

	for _, name := range n.found {
		s.found[name] = true
	}
	for _, name := range n.mistyped {
		s.mistyped[name] = true
	}
	s.badTimes = append(s.badTimes, n.badTimes...)
	s.timeSources[cmp.Or(n.timeSource, "the Kafka timestamp")]++
	if in.event.defect == nil {
		s.sound++
	} else if found, ok := in.findWrapper(); ok {
		s.wrappers[found.path.String()]++
	}

	var usedAround []path
	for item, place := range s.items {
		s.seenItems[item] = s.seenItems[item] || len(in.item(item)) > 0
		if place.path != nil {
			usedAround = append(usedAround, place.path)
		}
	}
	own := map[string]bool{string(m.Key): true}
	for _, member := range in.event.members() {
		own[string(valueText(member.value))] = true
	}
	if in.wrapped {
		s.around.collect(&in.envelope, nil, append(usedAround, s.payload), own)
	} else {
		n.used = append(n.used, usedAround...)
	}
	s.inside.collect(&in.event, nil, n.used, nil)
	for _, h := range m.Headers {
		if !slices.ContainsFunc(s.items[:], func(place location) bool { return fold(place.header) == fold(h.Name) }) {
			s.headers.add(h.Name, &extra{}, headerText(h.Value), own)
		}
	}
}

// collect adds the members of o, which is at parent, that none of used leads to.
func (e extras) collect(o *Object, parent path, used []path, own map[string]bool) {
	touches := func(p path) bool { return slices.ContainsFunc(used, func(u path) bool { return u.within(p) }) }
	for _, m := range o.members() {
		p := append(slices.Clone(parent), string(m.name))
		if slices.ContainsFunc(used, p.within) {
			continue
		}
		if !touches(p) {
			e.add(p.String(), &extra{path: p, nested: len(parent) > 0 && !touches(parent)}, valueText(m.value), own)
		}
		if m.value.Kind() == '{' && len(p) < maxExtraDepth {
			e.collect(new(ParseObject(m.value)), p, used, own)
		}
	}
}

func (e extras) add(name string, fresh *extra, text []byte, own map[string]bool) {
	const maxValues = 20
	if e[name] == nil && len(e) < maxExtras {
		e[name] = fresh
	}
	if x := e[name]; x != nil && len(text) > 0 && len(text) <= maxTraceBytes && len(x.values) < maxValues {
		x.values, x.repeatsEvent = append(x.values, string(text)), x.repeatsEvent || own[string(text)]
	}
}

func (s *survey) unseenFields() []string {
	return slices.DeleteFunc(slices.Clone(s.wanted), func(name string) bool { return s.found[name] })
}

func (s *survey) ignoredFields() (paths []string) {
	for _, x := range s.inside {
		if !x.nested {
			paths = append(paths, slices.Concat(s.payload, x.path).String())
		}
	}
	for name, x := range s.around {
		if !x.nested {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return paths
}
