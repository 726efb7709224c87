// Package configfile reads the YAML file that says what the platform looks like. It
// only fills in values that a host can write in Go.
package configfile

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

const (
	maxBytes   = 64 << 10
	topicMarks = "._-"
)

// File is a config file whose keys and formats are valid. Its field mappings are
// checked later, by the parts that know the fields.
type File struct {
	// Name is empty if there is no file.
	Name string
	Document

	// The Document's settings in the codec's form. For a stream's format, see FormatOf.
	HandbookMappings  map[handbook.Kind]jsoncodec.Mapping
	DimensionMappings map[string]jsoncodec.Mapping
	// Envelope is nil if outgoing events have the default format.
	Envelope ports.Envelope

	formats map[*Format]jsoncodec.Format
	entries []entry
}

// Load reads the named file. With no name, everything has its default.
func Load(name string) (*File, error) {
	if name == "" {
		return Parse("", nil)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(name, content)
}

// Parse reads a file's content. Its error starts with the place of the mistake.
func Parse(name string, content []byte) (*File, error) {
	if len(content) > maxBytes {
		return nil, fmt.Errorf("%s: a config file may have %d KiB at most", name, maxBytes>>10)
	}
	f := &File{
		Name:              name,
		HandbookMappings:  map[handbook.Kind]jsoncodec.Mapping{},
		DimensionMappings: map[string]jsoncodec.Mapping{},
		formats:           map[*Format]jsoncodec.Format{},
	}
	if err := f.decode(content); err != nil {
		return nil, err
	}
	if err := f.readFormat(sharedFormatKey, f.Format); err != nil {
		return nil, err
	}
	if err := f.readHandbook(); err != nil {
		return nil, err
	}
	for _, name := range f.DimensionNames() {
		if err := f.readDimension(name); err != nil {
			return nil, err
		}
	}
	if err := f.readOutbox(); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) readFormat(key Key, written *Format) error {
	format, err := written.parse()
	if err != nil {
		return f.Locate(key, err)
	}
	f.formats[written] = format
	return nil
}

func (f *File) readEnums(key Key, enums map[string]Enum) (map[string]map[int64]string, error) {
	byField := map[string]map[int64]string{}
	for _, field := range sortedKeys(enums) {
		names, err := enums[field].byNumber()
		if err != nil {
			return nil, f.Locate(key.child(field), err)
		}
		byField[field] = names
	}
	return byField, nil
}

func (f *File) readHandbook() error {
	topics := f.Handbook.Topics
	err := cmp.Or(
		f.checkName(HandbookKey.child("topics", "country"), topics.Country, topicMarks),
		f.checkName(HandbookKey.child("topics", "region"), topics.Region, topicMarks),
		f.checkName(HandbookKey.child("topics", "city"), topics.City, topicMarks),
		f.checkName(HandbookKey.child("topics", "currency"), topics.Currency, topicMarks),
		f.checkName(HandbookKey.child("dlq_topic"), f.Handbook.DLQTopic, topicMarks),
	)
	if err != nil {
		return err
	}
	fieldsKey, enumsKey := HandbookKey.child("fields"), HandbookKey.child("enums")
	var kinds []string
	for _, kind := range handbook.Kinds() {
		name := kind.String()
		kinds = append(kinds, name)
		enums, err := f.readEnums(enumsKey.child(name), f.Handbook.Enums[name])
		if err != nil {
			return err
		}
		if fields := f.Handbook.Fields[name]; len(fields) > 0 || len(enums) > 0 {
			f.HandbookMappings[kind] = jsoncodec.Mapping{Fields: fields, Enums: enums}
		}
	}
	if err := f.checkKeys(fieldsKey, sortedKeys(f.Handbook.Fields), kinds); err != nil {
		return err
	}
	if err := f.checkKeys(enumsKey, sortedKeys(f.Handbook.Enums), kinds); err != nil {
		return err
	}
	return f.readFormat(HandbookKey.child("format"), f.Handbook.Format)
}

func (f *File) checkKeys(parent Key, given, known []string) error {
	for _, name := range given {
		if !slices.Contains(known, name) {
			return f.unknownKey(parent.child(name), known)
		}
	}
	return nil
}

func (f *File) readDimension(name string) error {
	key, d := DimensionKey(name), f.Dimensions[name]
	err := cmp.Or(
		f.checkName(key.child("table"), d.Table, "_-"),
		f.checkName(key.child("topic"), d.Topic, topicMarks),
		f.checkName(key.child("dlq_topic"), d.DLQTopic, topicMarks),
	)
	if err != nil {
		return err
	}
	enums, err := f.readEnums(key.child("enums"), d.Enums)
	if err != nil {
		return err
	}
	f.DimensionMappings[name] = jsoncodec.Mapping{Fields: d.Fields, Enums: enums}
	return f.readFormat(key.child("format"), d.Format)
}

// checkName accepts ASCII letters, digits and the characters in marks.
func (f *File) checkName(key Key, name, marks string) error {
	const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	if name == "" && f.has(key) || strings.Trim(name, alphanumerics+marks) != "" {
		return f.Errorf(key, "%.60q must consist of ASCII letters, digits and %s", name, strings.Join(strings.Split(marks, ""), " "))
	}
	return nil
}

func (f *File) readOutbox() error {
	if err := f.checkName(OutboxKey.child("topic"), f.Outbox.Topic, topicMarks); err != nil {
		return err
	}
	if f.Outbox.Format == nil {
		return nil
	}
	key := OutboxKey.child("format")
	if err := f.readFormat(key, f.Outbox.Format); err != nil {
		return err
	}
	envelope, err := jsoncodec.NewEnvelope(f.formats[f.Outbox.Format])
	if err != nil {
		return f.Locate(key, err)
	}
	f.Envelope = envelope
	return nil
}

// DimensionNames returns the dimensions that are listed, in the file's order.
func (f *File) DimensionNames() []string {
	names := sortedKeys(f.Dimensions)
	slices.SortStableFunc(names, func(a, b string) int { return f.indexOf(DimensionKey(a)) - f.indexOf(DimensionKey(b)) })
	return names
}

// Lists reports whether the file names a dimension, or says anything in another section.
func (f *File) Lists(section Key) bool {
	if name, ok := section.dimension(); ok {
		_, listed := f.Dimensions[name]
		return listed
	}
	if section.Equal(OutboxKey) {
		return f.Outbox != Outbox{}
	}
	return !reflect.ValueOf(f.Handbook).IsZero()
}

// FormatOf returns the format of the stream with this section: its own, or else the shared one.
func (f *File) FormatOf(section Key) jsoncodec.Format { return f.formats[f.formatOf(section)] }

// SetsFormat reports whether the file says anything about a stream's format.
func (f *File) SetsFormat(section Key) bool { return !f.formatOf(section).isEmpty() }

func (d Document) formatOf(section Key) *Format { return cmp.Or(d.ownFormat(section), d.Format) }

func (d Document) ownFormat(section Key) *Format {
	if name, ok := section.dimension(); ok {
		return d.Dimensions[name].Format
	}
	return d.Handbook.Format
}

// RefuseCodecKeys refuses format, fields and enums for a stream that has a decoder of its own.
func (f *File) RefuseCodecKeys(section Key) error {
	fields, enums := len(f.Handbook.Fields), len(f.Handbook.Enums)
	if name, ok := section.dimension(); ok {
		fields, enums = len(f.Dimensions[name].Fields), len(f.Dimensions[name].Enums)
	}
	var key Key
	switch {
	case fields > 0:
		key = section.child("fields")
	case enums > 0:
		key = section.child("enums")
	case !f.SetsFormat(section):
		return nil
	case f.ownFormat(section) != nil:
		key = section.child("format")
	default:
		key = sharedFormatKey
	}
	return f.Errorf(key, "it cannot apply to %s, which this program reads with a decoder of its own", section)
}

// RefuseColumns refuses columns for a dimension whose Go code names them.
func (f *File) RefuseColumns(name string) error {
	if f.Dimensions[name].Columns == (Roles{}) {
		return nil
	}
	return f.Errorf(DimensionKey(name).child("columns"), "it applies only to a declared dimension, and this program defines the columns of %s", name)
}

// CheckSections refuses the settings of a stream that the program does not have.
func (f *File) CheckSections(known []Key) error {
	listed := slices.DeleteFunc([]Key{HandbookKey, OutboxKey}, func(section Key) bool { return !f.has(section) })
	for _, name := range f.DimensionNames() {
		listed = append(listed, DimensionKey(name))
	}
	var names []string
	for _, section := range known {
		names = append(names, section.String())
	}
	for _, section := range listed {
		if !slices.ContainsFunc(known, section.Equal) {
			return f.Errorf(section, "this program has only %s", strings.Join(names, ", "))
		}
	}
	return nil
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
