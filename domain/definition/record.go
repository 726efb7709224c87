package definition

import (
	"strings"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/audit"
)

// Record is what a store remembers of one section.
type Record struct {
	Section string
	// Revision rises by one with each change. It is 0 in a record that is not stored.
	Revision int64
	// Definition is nil until one is recorded.
	Definition Definition
	// ColumnsChecked says that the table's rows were held against the events, to find the
	// columns that no event fills.
	ColumnsChecked bool
	// Copy tells this copy from all others. A backup keeps it, and a store that is made again has a new one.
	Copy uuid.UUID
	// Claim is the copy's on Group.
	Group string
	Claim Claim
	// Audits is what the copy remembers of them.
	Audits audit.History
}

// Redefine replaces the definition. Another table, or another way to fill it, needs its columns checked again.
func (r *Record) Redefine(next Definition) {
	for key := range Merge(r.Definition, next) {
		fillsColumns := key == TableKey || key == DecoderKey || strings.HasPrefix(key, FieldsPrefix) || strings.HasPrefix(key, ColumnsPrefix)
		if fillsColumns && r.Definition != nil && r.Definition[key] != next[key] {
			r.ColumnsChecked = false
		}
	}
	r.Definition = next
}

// Records are all that a store has.
type Records []Record

// Of returns the record of a section, or one with Revision 0.
func (all Records) Of(section string) Record {
	for _, record := range all {
		if record.Section == section {
			return record
		}
	}
	return Record{Section: section}
}

// Rivals returns the records of other sections that write own's table.
func (all Records) Rivals(own Section) Records {
	var rivals Records
	for _, record := range all {
		if table := record.Definition[TableKey]; record.Section != own.Name && table != "" && table == own.Definition[TableKey] {
			rivals = append(rivals, record)
		}
	}
	return rivals
}
