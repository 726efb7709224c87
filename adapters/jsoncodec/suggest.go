package jsoncodec

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Each suggestion is the survey of a reader that has one more setting, or else s itself.
// They only advise: nothing that they find is ever used to decode.

func (s *survey) suggestFraming() *survey {
	if s.Framing != "" || !slices.ContainsFunc(s.messages, func(m event.Message) bool { return isFramed(m.Value) }) {
		return s
	}
	format := s.Format
	format.Framing = SchemaRegistry
	return s.with(format, s.mapping)
}

func (s *survey) suggestPayload() *survey {
	if len(s.wrappers) == 0 {
		return s
	}
	format := s.Format
	format.Payload = slices.MaxFunc(slices.Sorted(maps.Keys(s.wrappers)), func(a, b string) int { return s.wrappers[a] - s.wrappers[b] })
	if better := s.with(format, s.mapping); better.sound >= s.sound {
		return better
	}
	return s // most events are not wrapped
}

// suggestFields maps a field that was never seen to the one ignored field with a near
// name, if that has the right type.
func (s *survey) suggestFields(subject string) *survey {
	for _, name := range s.unseenFields() {
		place, found := s.inside.best(func(_ string, x *extra) int { return nearness(name, subject, x.path) })
		if !found || s.fields[name] != nil {
			continue
		}
		mapping := Mapping{Fields: map[string]string{name: place}, Enums: s.mapping.Enums}
		maps.Copy(mapping.Fields, s.mapping.Fields)
		if better := s.with(s.Format, mapping); !better.mistyped[name] || len(better.badTimes) > len(s.badTimes) {
			s = better
		}
	}
	return s
}

// nearness is 0 if the name at p is not like that of field, and higher the more it is.
func nearness(field, subject string, p path) int {
	want, have := fold(field), fold(strings.Join(p, ""))
	switch {
	case have == want: // RegionId is $.Region.Id
		return 3
	case have == fold(subject)+want: // a city's Id is $.CityId
		return 2
	case len(want) >= 4 && len(p) == 1 && strings.HasSuffix(have, want): // RegionId is $.ParentRegionId
		return 1
	case 2*len(have) >= len(want) && len(have) >= 4 && (strings.HasSuffix(want, have) || want == have+"id"): // IsArchived is $.Archived
		return 1
	}
	return 0
}

// best returns the name with the highest score, if that is above 0 and its alone.
func (e extras) best(score func(name string, x *extra) int) (best string, found bool) {
	var highest int
	for name, x := range e {
		if len(x.values) == 0 || slices.ContainsFunc(x.path, func(name string) bool { return !isPathName(name) }) {
			continue
		}
		if n := score(name, x); n > highest {
			best, highest, found = name, n, true
		} else if n == highest {
			found = false
		}
	}
	return best, found
}

// dateLayouts are those that .NET's common cultures give a time.
var dateLayouts = []string{"02.01.2006 15:04:05", "1/2/2006 15:04:05", "2/1/2006 15:04:05", "1/2/2006 3:04:05 PM"}

// suggestTimeLayout names a layout only if the sample rules out the others.
func (s *survey) suggestTimeLayout() *survey {
	var fitting []string
	for _, date := range dateLayouts {
		for _, layout := range []string{date, date + " -07:00"} {
			parser := timeParser{layout: layout, zone: time.UTC}
			if !slices.ContainsFunc(s.badTimes, func(text string) bool { _, ok := parser.parseAsWritten(text); return !ok }) {
				fitting = append(fitting, layout)
			}
		}
	}
	if len(fitting) != 1 || s.TimeLayout != "" {
		return s
	}
	format := s.Format
	format.TimeLayout = fitting[0]
	return s.with(format, s.mapping)
}
