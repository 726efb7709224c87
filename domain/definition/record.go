package definition

import "github.com/google/uuid"

// Record is what a store remembers of one section. It is stored as JSON, so the keys never change.
type Record struct {
	Section string `json:"section"`
	// Revision rises by one with each change. It is 0 in a record that is not stored.
	Revision int64 `json:"revision"`
	// Definition is nil until one is recorded.
	Definition Definition `json:"definition,omitempty"`
	// ColumnsChecked says that the table's rows were held against the events, to find the
	// columns that no event fills. That is done once.
	ColumnsChecked bool `json:"columns_checked,omitempty"`
	// Copy tells this copy from all others. A backup keeps it, and a store that is made again has a new one.
	Copy uuid.UUID `json:"copy"`
	// Claim is the copy's on Group.
	Group string `json:"group,omitempty"`
	Claim Claim  `json:"claim,omitempty"`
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
