package advice

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/decode"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Each suggestion is the survey of a reader that has one more setting, or else s itself.

func (s *survey) suggestFraming() *survey {
	if s.Format.Framing != "" || !slices.ContainsFunc(s.messages, func(m event.Message) bool { return decode.LooksFramed(m.Value) }) {
		return s
	}
	format := s.Format
	format.Framing = decode.SchemaRegistry
	return s.with(format, s.Mapping)
}

func (s *survey) suggestPayload() *survey {
	if len(s.wrappers) == 0 {
		return s
	}
	format := s.Format
	paths := slices.Sorted(maps.Keys(s.wrappers))
	format.Payload = slices.MaxFunc(paths, func(a, b string) int { return s.wrappers[a] - s.wrappers[b] })
	if better := s.with(format, s.Mapping); better.sound >= s.sound {
		return better
	}
	return s // most events are not wrapped
}

// suggestFields maps a field that was never seen to the one ignored field with a near
// name, if that has the right type.
func (s *survey) suggestFields(subject string) *survey {
	for _, name := range s.unseenFields() {
		place, found := s.inside.best(func(_ string, x *extra) int { return nearness(name, subject, x.path) })
		if !found || s.PathOf(name) != nil {
			continue
		}
		mapping := decode.Mapping{Fields: map[string]string{name: place}, Enums: s.Mapping.Enums}
		maps.Copy(mapping.Fields, s.Mapping.Fields)
		better := s.with(s.Format, mapping)
		lacksTimeLayout := len(better.badTimes) > len(s.badTimes) // which a later suggestion may give
		if !better.mistyped[name] || lacksTimeLayout {
			s = better
		}
	}
	return s
}

// nearness is 0 if the name at p is not like that of field, and higher the more it is.
func nearness(field, subject string, p jsonpath.Path) int {
	want, have := jsonpath.Fold(field), jsonpath.Fold(strings.Join(p, ""))
	switch {
	case have == want: // RegionId is $.Region.Id
		return 3
	case have == jsonpath.Fold(subject)+want: // a city's Id is $.CityId
		return 2
	case len(want) >= 4 && len(p) == 1 && strings.HasSuffix(have, want): // RegionId is $.ParentRegionId
		return 1
	case 2*len(have) >= len(want) && len(have) >= 4 && (strings.HasSuffix(want, have) || want == have+"id"): // IsArchived is $.Archived
		return 1
	}
	return 0
}

// dateLayouts are those that .NET's common cultures give a time.
var dateLayouts = []string{"02.01.2006 15:04:05", "1/2/2006 15:04:05", "2/1/2006 15:04:05", "1/2/2006 3:04:05 PM"}

// suggestTimeLayout names a layout only if the sample rules out the others.
func (s *survey) suggestTimeLayout() *survey {
	var fitting []string
	for _, date := range dateLayouts {
		for _, layout := range []string{date, date + " -07:00"} {
			if fitsAll(layout, s.badTimes) {
				fitting = append(fitting, layout)
			}
		}
	}
	if len(fitting) != 1 || s.Format.TimeLayout != "" {
		return s
	}
	format := s.Format
	format.TimeLayout = fitting[0]
	return s.with(format, s.Mapping)
}

func fitsAll(layout string, texts []string) bool {
	times := scalar.Times{Layout: layout, Zone: time.UTC}
	for _, text := range texts {
		if _, ok := times.ParseAsWritten(text); !ok {
			return false
		}
	}
	return true
}
