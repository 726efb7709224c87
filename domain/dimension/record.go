package dimension

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/domain/column"
)

// Schema describes the columns of a dimension's table. It is never changed once made.
type Schema struct {
	// Key is the name of the column that takes Id.
	Key string
	// VersionName and TimeName are those of the Stamp's columns, or empty for the usual ones.
	VersionName, TimeName string
	// Version and Time are their types.
	Version, Time *column.Type
	// ByVersion and Scattered are as in [Rule].
	ByVersion, Scattered bool
	// Columns are those that a Record's Cells hold: all the others that an event fills.
	Columns []Column
	// Extends says that Columns were added to those of a row type with fields of its own.
	Extends bool
}

// Added returns the names of the columns that only a decoder made from s can fill.
func (s *Schema) Added() []string {
	if !s.Extends {
		return nil
	}
	names := make([]string, len(s.Columns))
	for i, c := range s.Columns {
		names[i] = c.Name
	}
	return names
}

// Digest is the same for two schemas, in any process, if their columns are.
func (s *Schema) Digest() string {
	text := fmt.Sprintf("%q %q %q %t %t", s.Roles(), s.Version.Name, s.Time.Name, s.ByVersion, s.Scattered)
	for _, c := range s.Columns {
		text += fmt.Sprintf(" %q %q %x %t %q", c.Name, c.Type.Name, c.Default, c.Default == nil, c.Expression) + c.Zone
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// Equal reports whether two schemas have the same columns, so that a record of one is one of the other.
func (s *Schema) Equal(other *Schema) bool {
	if s == other || s == nil || other == nil {
		return s == other
	}
	return s.Roles() == other.Roles() && s.Rule() == other.Rule() && s.Version.Name == other.Version.Name && s.Time.Name == other.Time.Name &&
		slices.EqualFunc(s.Columns, other.Columns, func(a, b Column) bool {
			return a.Name == b.Name && a.Type.Name == b.Type.Name && a.Computed == b.Computed && a.Expression == b.Expression &&
				a.Zone == b.Zone && bytes.Equal(a.Default, b.Default)
		})
}

// Round drops the digits of an event's time that the table would drop, so that rows are
// folded and compared as they are stored.
func (s *Schema) Round(at time.Time) time.Time { return at.Truncate(s.Time.Tick()) }

// Column is a column of a Schema.
type Column struct {
	Name string
	Type *column.Type
	// Default is the cell of a literal DEFAULT, or nil.
	Default []byte
	// Computed is this column's bit in a ColumnSet if only the store can compute its DEFAULT.
	// Otherwise it is 0.
	Computed ColumnSet
	// Expression is a computed DEFAULT as the store spells it.
	Expression string
	// Zone is the store's own time zone, which a time has if its Type names none. Empty means UTC.
	Zone string
}

// ColumnSet is a set of columns with a computed DEFAULT, one bit for each. See Column.Computed.
type ColumnSet uint64

// Optional reports whether an event may leave the column's field out.
func (c *Column) Optional() bool {
	return c.Type.Optional() || c.Default != nil || c.Computed != 0
}

// Record is the Row of a declared dimension.
type Record struct {
	ID            Key
	SourceVersion int64
	UpsertedAt    time.Time
	// Schema is the one that it was decoded or read by. A store takes nil for the first that it
	// returned, so set it in a record that you insert yourself.
	Schema *Schema
	// Cells has one cell for each of the Schema's Columns. See [Schema.Values].
	Cells []byte

	// Omitted are the columns that the event left to their computed DEFAULT. Ignore their cells.
	Omitted ColumnSet
	// Defaulted are the columns of a stored row that hold their DEFAULT, or that cannot be checked.
	Defaulted ColumnSet
	// Unknown is a value of an open enumeration that has no name, if the event had one.
	Unknown string
}

// Key implements Row.
func (r Record) Key() Key { return r.ID }

// Stamp implements Row.
func (r Record) Stamp() Stamp { return Stamp{UpsertedAt: r.UpsertedAt, SourceVersion: r.SourceVersion} }

// UnknownEnum implements Enumerator.
func (r Record) UnknownEnum() (value string, unknown bool) { return r.Unknown, r.Unknown != "" }

// Omitting prepares a stored row for comparison with an event that omitted some columns.
// Those that hold their default are then ignored. The others remain, and make the row differ.
func (r Record) Omitting(omitted ColumnSet) Record {
	r.Omitted |= omitted & r.Defaulted
	return r
}

// Values returns the value of each of s.Columns in r, as [column.Reader.Value] gives it. If r is
// of another Schema, the columns are matched by name, and one that r lacks is nil.
func (s *Schema) Values(r Record) []any {
	values := make([]any, len(s.Columns))
	for c, cell := range s.Cells(&r) {
		if i := slices.IndexFunc(s.Columns, func(own Column) bool { return own.Name == c.Name }); i >= 0 {
			reader := column.NewReader(cell)
			values[i] = reader.Value(c.Type)
		}
	}
	return values
}

// Cells yields each column of r with its cell. They are those of s only if r has no Schema of its own.
func (s *Schema) Cells(r *Record) iter.Seq2[*Column, []byte] {
	return func(yield func(*Column, []byte) bool) {
		columns := cmp.Or(r.Schema, s).Columns
		cells := column.NewReader(r.Cells)
		for i := range columns {
			rest := cells.Rest()
			cells.Skip(columns[i].Type)
			if !yield(&columns[i], rest[:len(rest)-len(cells.Rest())]) {
				return
			}
		}
	}
}

// Fills returns the columns in which r has another value than their default.
func (s *Schema) Fills(r *Record) []string {
	var names []string
	for c, cell := range s.Cells(r) {
		empty := c.Default
		if empty == nil {
			empty = c.Type.AppendEmpty(nil)
		}
		if c.Computed&r.Omitted == 0 && !bytes.Equal(cell, empty) {
			names = append(names, c.Name)
		}
	}
	return names
}
