// Package configfile reads the YAML file that says what the platform looks like. It
// only fills in values that a host can write in Go.
package configfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

const maxBytes = 64 << 10

// File is a config file whose keys and formats are valid. Its field mappings are
// checked later, by the parts that know the fields.
type File struct {
	// Name is empty if there is no file.
	Name string
	// Handbook and Dimensions hold the mappings. For a stream's format, see FormatOf.
	Handbook   map[handbook.Kind]jsoncodec.Mapping
	Dimensions map[string]jsoncodec.Mapping
	// Names has an entry for each dimension that is listed.
	Names map[string]Names
	// Projects is nil if the file leaves the project table to the program.
	Projects *Projects
	// Envelope is nil if outgoing events have the default format.
	Envelope ports.Envelope

	root    *node
	formats map[*node]jsoncodec.Format
}

// Names are those of a dimension's table, topics and group. An empty one has its default.
type Names struct{ Table, Topic, Group, DLQTopic string }

// DimensionNames returns the dimensions that are listed, in the file's order.
func (f *File) DimensionNames() (names []string) {
	if dimensions := f.root.at("dimensions"); dimensions != nil {
		for _, n := range dimensions.children {
			names = append(names, n.key)
		}
	}
	return names
}

// Lists reports whether the file has a section for the dimension.
func (f *File) Lists(dimension string) bool { return f.root.at(DimensionSection(dimension)...) != nil }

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
		Name: name, Handbook: map[handbook.Kind]jsoncodec.Mapping{}, Dimensions: map[string]jsoncodec.Mapping{},
		Names: map[string]Names{}, formats: map[*node]jsoncodec.Format{},
	}
	var err error
	if f.root, err = parseTree(content); err == nil {
		err = f.read()
	}
	if err != nil {
		return nil, f.named(err)
	}
	return f, nil
}

// Section is the key of a stream's own settings.
type Section []string

// The sections that are not a dimension's.
var (
	HandbookSection = Section{ports.StreamHandbook}
	OutboxSection   = Section{ports.StreamOutbox}
)

// DimensionSection returns the section of the named dimension.
func DimensionSection(name string) Section { return Section{"dimensions", name} }

func (s Section) String() string { return strings.Join(s, ".") }

// FormatOf returns a stream's own format, or else the shared one.
func (f *File) FormatOf(s Section) jsoncodec.Format { return f.formats[f.formatNode(s)] }

func (f *File) formatNode(s Section) *node {
	if own := f.root.at(s...).at("format"); own.given() {
		return own
	}
	return f.root.at("format")
}

// Locate adds the file's name and line to a codec's *jsoncodec.SettingError.
func (f *File) Locate(s Section, err error) error { return f.named(f.root.at(s...).locate(err)) }

// RefuseCodecKeys refuses format, fields and enums for a stream that has a decoder of its own.
func (f *File) RefuseCodecKeys(s Section) error {
	for _, n := range []*node{f.root.at(s...).at("fields"), f.root.at(s...).at("enums"), f.formatNode(s)} {
		if n.given() && len(n.children) > 0 {
			return f.named(n.errorf("it cannot apply to %s, which this program reads with a decoder of its own", s))
		}
	}
	return nil
}

// CheckSections refuses the settings of a stream that the program does not have.
func (f *File) CheckSections(known []Section) error {
	listed := []*node{f.root.at(HandbookSection...), f.root.at(OutboxSection...)}
	if dimensions := f.root.at("dimensions"); dimensions != nil {
		listed = append(listed, dimensions.children...)
	}
	var names []string
	for _, s := range known {
		names = append(names, s.String())
	}
	for _, n := range listed {
		if n != nil && !slices.Contains(names, n.path()) {
			return f.named(n.errorf("this program has only %s", strings.Join(names, ", ")))
		}
	}
	return nil
}

func (f *File) named(err error) error {
	if _, placed := errors.AsType[*mistake](err); placed {
		return fmt.Errorf("%s:%w", f.Name, err)
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}
