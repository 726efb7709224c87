// Package definition holds the rules by which a copy knows what it is a copy of, and which
// consumer group is its own.
package definition

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Definition is what decides a stream's rows and events. Its keys are those beneath the stream's
// section of a config file, joined by dots, as in "fields.city.RegionId". Whoever makes one
// spells each value in one way and leaves out what is as by default, so that two definitions
// which mean the same are equal.
type Definition map[string]string

// Keys that the rules read, or that no config file has.
const (
	GroupKey = "group"
	TableKey = "table"
	// DecoderKey is GoCode, or names the codec whose format, fields and enums follow.
	DecoderKey = "decoder"
	// RowsKey is GoCode in a dimension whose rows are a host's structs.
	RowsKey = "rows"
	// ProjectsKey is None, BuiltIn or GoCode. A mapped table has keys beneath it instead.
	ProjectsKey = "projects"
	// FieldsPrefix comes before the name of a dimension's column.
	FieldsPrefix = "fields."
	// ColumnsPrefix comes before a role of a dimension's column: id, version or time.
	ColumnsPrefix = "columns."
)

// Values with a meaning of their own.
const (
	None    = "none"
	BuiltIn = "built in"
	// GoCode stands for what only a program's own code can describe.
	GoCode = "Go code"
)

// Merge returns the keys of all parts. A later part overrides an earlier one.
func Merge(parts ...Definition) Definition {
	merged := Definition{}
	for _, part := range parts {
		maps.Copy(merged, part)
	}
	return merged
}

// Of returns d with each GoCode put down to a program, since one program's code is not another's.
func (d Definition) Of(program string) Definition {
	own := Merge(d)
	for key, value := range d {
		if value == GoCode {
			own[key] = GoCode + " of " + program
		}
	}
	return own
}

// Digest is the same for equal definitions, in any process.
func (d Definition) Digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", d)) // A map is printed in key order.
	return hex.EncodeToString(sum[:8])
}

// IsGoCode reports whether a value stands for some program's own code.
func IsGoCode(value string) bool { return value == GoCode || strings.HasPrefix(value, GoCode+" of ") }

// Unaccepted returns those of a dimension's columns that d does not leave to their defaults by name.
// As in a config file, a name may have any letter case, with or without _ and -.
func (d Definition) Unaccepted(columns []string) []string {
	accepted := map[string]bool{}
	for key, value := range d {
		if value == None {
			accepted[fold(key)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(columns), func(column string) bool { return accepted[fold(FieldsPrefix+column)] })
}

func fold(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
}

// The sections that are not a dimension's.
const (
	Handbook = "handbook"
	Outbox   = "outbox"
)

// DimensionPrefix comes before a dimension's name in its section.
const DimensionPrefix = "dimensions."

// Section is a definition, under its key in a config file.
type Section struct {
	Name       string
	Definition Definition
}
