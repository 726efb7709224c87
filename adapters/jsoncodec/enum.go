package jsoncodec

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// text reads a string or, for a field that has Enums, a number.
func (o *Object) text(name string, value jsontext.Value, known []string) string {
	names := o.enumOf(name)
	if names == nil && len(known) == 0 && value.Kind() != '0' {
		return convert(o, name, value, textType)
	}

	text, isText := unquote(value)
	if names != nil {
		if number, isNumber := parseInt(value); isNumber {
			text, isText = []byte(cmp.Or(names[number], strconv.FormatInt(number, 10))), true
		}
	}
	if !isText {
		var hint string
		if value.Kind() == '0' && names == nil {
			hint = "; a number needs `enums` to give it a name"
		}
		o.wrongType(name, textType.want, value, hint)
		return ""
	}
	return spelling(text, known, names)
}

func (o *Object) enumOf(name string) map[int64]string {
	if o.reader == nil || len(o.reader.enums) == 0 {
		return nil
	}
	return o.reader.enums[name]
}

// spelling returns the known value that text is, in any letter case, or else text.
func spelling(text []byte, known []string, names map[int64]string) string {
	same := func(value string) bool {
		return value == string(text) || bytes.EqualFold(bytes.TrimSpace(text), []byte(value))
	}
	if i := slices.IndexFunc(known, same); i >= 0 {
		return known[i]
	}
	for _, name := range names {
		if same(name) {
			return name
		}
	}
	return string(text)
}
