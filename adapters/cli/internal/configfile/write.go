package configfile

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/pin-chessboard/pinsync/domain/definition"
)

// Writer makes the config file of some definitions. The zero Writer has none.
type Writer struct {
	doc      Document
	comments strings.Builder
}

// Add adds a section. What no file can say becomes a comment.
func (w *Writer) Add(section definition.Section) {
	for _, name := range sortedKeys(section.Definition) {
		key, value := section.Name+"."+name, section.Definition[name]
		switch {
		case definition.IsGoCode(value):
			w.Comment("%s is %s", key, value)
		case name == definition.DecoderKey: // The section implies it.
		case name == definition.ProjectsKey:
			w.doc.Handbook.Projects = &Projects{None: value == definition.None, BuiltIn: value == definition.BuiltIn}
		case !put(reflect.ValueOf(&w.doc).Elem(), key, value):
			w.Comment("%s is %s, which this version has no key for", key, value)
		}
	}
}

// OmitProjects takes out handbook.projects, for a program that has a project table of its own.
func (w *Writer) OmitProjects() {
	if w.doc.Handbook.Projects != nil {
		w.doc.Handbook.Projects = nil
		w.Comment("%s is left out, since this program has a project table of its own", ProjectsKey)
	}
}

// Comment adds a line at the top. It escapes whatever would end the line, or act on a terminal.
func (w *Writer) Comment(format string, args ...any) {
	quoted := strconv.QuoteToGraphic(fmt.Sprintf(format, args...))
	fmt.Fprintf(&w.comments, "# %s.\n", quoted[1:len(quoted)-1])
}

// Text returns the file, which is empty if nothing was added.
func (w *Writer) Text() (string, error) {
	if reflect.ValueOf(w.doc).IsZero() {
		return w.comments.String(), nil
	}
	text, err := w.doc.Marshal()
	return w.comments.String() + text, err
}

// put sets the value at a dotted key beneath a part of a Document, and reports whether there is such a key.
func put(target reflect.Value, key, value string) bool {
	switch target.Kind() {
	case reflect.Pointer:
		if target.IsNil() {
			target.Set(reflect.New(target.Type().Elem()))
		}
		return put(target.Elem(), key, value)
	case reflect.Struct:
		name, rest, _ := strings.Cut(key, ".")
		for field, member := range target.Fields() {
			if name != "" && keyOf(field) == name {
				return put(member, rest, value)
			}
		}
		return false
	case reflect.Map:
		return putEntry(target, key, value)
	case reflect.Slice:
		return key == "" && json.Unmarshal([]byte(value), target.Addr().Interface()) == nil
	default:
		if key == "" {
			target.SetString(value)
		}
		return key == ""
	}
}

func putEntry(target reflect.Value, key, value string) bool {
	entry := reflect.New(target.Type().Elem()).Elem()
	name, rest := cutEntryName(entry.Type(), key)
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	if old := target.MapIndex(reflect.ValueOf(name)); old.IsValid() {
		entry.Set(old)
	}
	if name == "" || !put(entry, rest, value) {
		return false
	}
	target.SetMapIndex(reflect.ValueOf(name), entry)
	return true
}

// cutEntryName allows for the dots in a column's name, which comes last or before an enum's number.
func cutEntryName(entry reflect.Type, key string) (name, rest string) {
	lastDot := strings.LastIndexByte(key, '.')
	switch {
	case entry.Kind() == reflect.String:
		return key, ""
	case entry == reflect.TypeFor[Enum]() && lastDot >= 0:
		return key[:lastDot], key[lastDot+1:]
	}
	name, rest, _ = strings.Cut(key, ".")
	return name, rest
}
