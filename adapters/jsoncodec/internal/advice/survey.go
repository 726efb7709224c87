package advice

import (
	"cmp"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/decode"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// survey is what one reader makes of a sample.
type survey struct {
	*decode.Reader
	messages     []event.Message
	readMetadata func(*decode.Message)

	found, mistyped map[string]bool
	needsEnums      bool
	seenItems       [decode.ItemCount]bool
	timeSources     map[string]int
	badTimes        []string
	// wrappers counts the defective events by the path that would read them, and sound counts the others.
	wrappers map[string]int
	sound    int

	// What was not read: in the event, in its envelope, and in headers.
	inside, around, headers extras
}

func newSurvey(r *decode.Reader, messages []event.Message, readMetadata func(*decode.Message)) *survey {
	s := &survey{
		Reader: r, messages: messages, readMetadata: readMetadata,
		found: map[string]bool{}, mistyped: map[string]bool{}, timeSources: map[string]int{}, wrappers: map[string]int{},
		inside: extras{}, around: extras{}, headers: extras{},
	}
	for _, m := range messages {
		s.add(m)
	}
	return s
}

// with surveys the sample again under another format or mapping. It returns s if they are not valid.
func (s *survey) with(format decode.Format, mapping decode.Mapping) *survey {
	r, err := decode.NewReader(format, mapping, s.ReadFields)
	if err != nil {
		return s
	}
	return newSurvey(r, s.messages, s.readMetadata)
}

func (s *survey) add(m event.Message) {
	in := s.Open(m)
	defer in.Close()
	notes := in.Event.TakeNotes()
	s.ReadFields(&in.Event)
	s.readMetadata(in)

	for _, name := range notes.Found {
		s.found[name] = true
	}
	for _, name := range notes.Mistyped {
		s.mistyped[name] = true
	}
	s.needsEnums = s.needsEnums || notes.NeedsEnums
	s.badTimes = append(s.badTimes, notes.BadTimes...)
	s.timeSources[cmp.Or(notes.TimeSource, "the Kafka timestamp")]++
	if !in.Event.Failed() {
		s.sound++
	} else if wrapper, found := in.FindWrapper(); found {
		s.wrappers[wrapper.Path.String()]++
	}
	for item := range decode.ItemCount {
		if len(in.Item(item)) > 0 {
			s.seenItems[item] = true
		}
	}
	s.addExtras(m, in, notes.Used)
}

// addExtras collects what m has besides its metadata and the fields at fieldPaths.
func (s *survey) addExtras(m event.Message, in *decode.Message, fieldPaths []jsonpath.Path) {
	var itemPaths []jsonpath.Path
	for _, place := range s.Places {
		if place.Path != nil {
			itemPaths = append(itemPaths, place.Path)
		}
	}
	eventValues := map[string]bool{string(m.Key): true}
	for _, member := range in.Event.Members() {
		eventValues[string(scalar.Content(member.Value))] = true
	}

	if in.Wrapped {
		s.around.collect(&in.Envelope, nil, append(itemPaths, s.PayloadPath), eventValues)
		s.inside.collect(&in.Event, nil, fieldPaths, nil)
	} else {
		s.inside.collect(&in.Event, nil, slices.Concat(fieldPaths, itemPaths), nil)
	}
	for _, h := range m.Headers {
		isRead := slices.ContainsFunc(s.Places[:], func(place decode.Place) bool { return jsonpath.Equal(place.Header, h.Name) })
		if !isRead {
			s.headers.add(h.Name, &extra{}, scalar.HeaderContent(h.Value), eventValues)
		}
	}
}

func (s *survey) unseenFields() []string {
	return slices.DeleteFunc(slices.Clone(s.Wanted), func(name string) bool { return s.found[name] || s.Skips(name) })
}

func (s *survey) unseenItems() (names []string) {
	for item := range decode.ItemCount {
		if !s.seenItems[item] {
			names = append(names, item.String())
		}
	}
	return names
}

func (s *survey) ignoredFields() (paths []string) {
	for _, x := range s.inside {
		if !x.inIgnoredParent {
			paths = append(paths, slices.Concat(s.PayloadPath, x.path).String())
		}
	}
	for name, x := range s.around {
		if !x.inIgnoredParent {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return paths
}

// These bound what a survey keeps of the values that were not read.
const (
	maxExtras      = 100
	maxExtraDepth  = 3
	maxExtraValues = 20
)

// extras are values that were not read, by path or header name.
type extras map[string]*extra

type extra struct {
	path jsonpath.Path // nil for a header
	// values are its texts in the first events that had it.
	values []string
	// repeatsEvent says that one of them is also the event's key, or the value of one of its fields.
	repeatsEvent    bool
	inIgnoredParent bool
}

// collect adds the members of o, which is at parent, that none of used leads to.
func (e extras) collect(o *decode.Object, parent jsonpath.Path, used []jsonpath.Path, eventValues map[string]bool) {
	holdsUsed := func(p jsonpath.Path) bool {
		return slices.ContainsFunc(used, func(u jsonpath.Path) bool { return u.Within(p) })
	}
	for _, member := range o.Members() {
		p := parent.Child(string(member.Name))
		if slices.ContainsFunc(used, p.Within) {
			continue
		}
		if !holdsUsed(p) {
			x := &extra{path: p, inIgnoredParent: len(parent) > 0 && !holdsUsed(parent)}
			e.add(p.String(), x, scalar.Content(member.Value), eventValues)
		}
		if member.Value.Kind() == '{' && len(p) < maxExtraDepth {
			child := decode.Parse("", member.Value)
			e.collect(&child, p, used, eventValues)
		}
	}
}

// add notes a text under name, and takes fresh for its extra if the name is new.
func (e extras) add(name string, fresh *extra, text []byte, eventValues map[string]bool) {
	if e[name] == nil && len(e) < maxExtras {
		e[name] = fresh
	}
	x := e[name]
	if x == nil || len(text) == 0 || len(text) > decode.MaxTraceBytes || len(x.values) == maxExtraValues {
		return
	}
	x.values = append(x.values, string(text))
	x.repeatsEvent = x.repeatsEvent || eventValues[string(text)]
}

// best returns the name with the highest score, if that is above 0 and no other has it.
func (e extras) best(score func(name string, x *extra) int) (best string, found bool) {
	var highest int
	for name, x := range e {
		if len(x.values) == 0 || !x.path.Writable() {
			continue
		}
		n := score(name, x)
		switch {
		case n > highest:
			best = name
			highest = n
			found = true
		case n == highest:
			found = false
		}
	}
	return best, found
}
