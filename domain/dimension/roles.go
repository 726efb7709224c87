package dimension

import "cmp"

// The usual names of the columns that hold a row's Stamp.
const (
	VersionColumn = "SourceVersion"
	TimeColumn    = "UpsertedAt"
)

// Roles names the columns that hold a row's Key and its Stamp. An empty name is the usual one.
type Roles struct{ ID, Version, Time string }

// WithDefaults fills in the usual names of the version and the time. Only a table can tell that of the id.
func (r Roles) WithDefaults() Roles {
	return Roles{ID: r.ID, Version: cmp.Or(r.Version, VersionColumn), Time: cmp.Or(r.Time, TimeColumn)}
}

// Has reports whether a column has one of the roles.
func (r Roles) Has(column string) bool {
	return column == r.ID || column == r.Version || column == r.Time
}

// Roles returns those of the schema's table.
func (s *Schema) Roles() Roles {
	return Roles{ID: s.Key, Version: s.VersionName, Time: s.TimeName}.WithDefaults()
}
