package decode

import (
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
	"github.com/pin-chessboard/pinsync/domain/definition"
)

// The keys of a Format in a definition.
const (
	framingKey     = "format.framing"
	PayloadKey     = "format.payload"
	MetadataPrefix = "format.metadata."
	timeLayoutKey  = "format.time_layout"
	timeZoneKey    = "format.time_zone"
)

// FormatDefinition describes how l reads events, with each name in its canonical spelling.
func (l *Layout) FormatDefinition() definition.Definition {
	d := l.TimeDefinition()
	if l.Format.Framing != "" {
		d[framingKey] = string(l.Format.Framing)
	}
	if l.PayloadPath != nil {
		d[PayloadKey] = l.PayloadPath.Canonical().String()
	}
	for item := range ItemCount {
		place := l.Places[item]
		switch {
		case place.Path != nil:
			d[MetadataPrefix+item.String()] = place.Path.Canonical().String()
		case !jsonpath.Equal(place.Header, item.String()):
			d[MetadataPrefix+item.String()] = canonicalHeader(place.Header)
		}
	}
	return d
}

// canonicalHeader folds a name as event.Message.Header does: only in ASCII. A name that would
// then be empty, or look like a path, keeps a separator in front.
func canonicalHeader(name string) string {
	folded := strings.Map(func(r rune) rune {
		switch {
		case r >= utf8.RuneSelf:
			return r
		case jsonpath.IsSeparator(byte(r)):
			return -1
		default:
			return unicode.ToLower(r)
		}
	}, name)
	if strings.TrimSpace(folded) == "" || folded[0] == '$' {
		return "_" + folded
	}
	return folded
}

// TimeDefinition describes the layout and the zone of l's times.
func (l *Layout) TimeDefinition() definition.Definition {
	d := definition.Definition{}
	if l.Times.Layout != "" {
		d[timeLayoutKey] = l.Times.Layout
	}
	if l.Format.TimeZone != nil { // UTC too, since it overrules a column's zone.
		d[timeZoneKey] = zoneName(l.Format.TimeZone)
	}
	return d
}

// zoneName returns the name by which a config file gives a zone. One that a program made, or
// took from its machine, has none.
func zoneName(zone *time.Location) string {
	name := zone.String()
	named, err := time.LoadLocation(name)
	if err != nil || name == "" || zone == time.Local { //nolint:gosmopolitan // It is only recognized.
		return definition.GoCode
	}
	for _, month := range []time.Month{time.January, time.July} {
		if !time.Date(2020, month, 1, 0, 0, 0, 0, zone).Equal(time.Date(2020, month, 1, 0, 0, 0, 0, named)) {
			return definition.GoCode
		}
	}
	if name == "Etc/UTC" || name == "GMT" || name == "Etc/GMT" {
		return "UTC"
	}
	return name
}

// MappingDefinition describes r's Mapping. spell gives a field's key beneath "fields" and "enums".
// A field that is mapped to its own name is left out, unless keep reports that this has an effect.
func (r *Reader) MappingDefinition(spell func(field string) string, keep func(field string) bool) definition.Definition {
	d := definition.Definition{}
	for field, path := range r.paths {
		text := path.Canonical().String()
		switch {
		case r.Skips(field):
			d[definition.FieldsPrefix+spell(field)] = definition.None
		case text != "$."+jsonpath.Canonical(field) || keep(field):
			d[definition.FieldsPrefix+spell(field)] = text
		}
	}
	for field, names := range r.enums {
		if r.Skips(field) {
			continue
		}
		key := "enums." + spell(field)
		if names != nil && len(names) == 0 { // It reads a number as its digits, which no config file can say.
			d[key] = definition.GoCode
		}
		for number, name := range names {
			d[key+"."+strconv.FormatInt(number, 10)] = Respell([]byte(name), r.known[field], nil)
		}
	}
	return d
}
