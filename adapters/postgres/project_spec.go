package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
)

// maxNameBytes is where PostgreSQL cuts a name short.
const maxNameBytes = 63

// ProjectSpec describes a project table that someone else owns and migrates. Every
// name is exact, as if it stood in double quotes.
type ProjectSpec struct {
	// Schema holds the table and the view; default Config.Schema.
	Schema  string
	Table   string
	Columns ProjectColumns
	// Snapshots is a view with a uuid id and a JSON payload, which gives each project's
	// event. Without one, the payload is the row as JSON under its column names.
	Snapshots string
}

// ProjectColumns names the columns that a name refresh reads and writes.
type ProjectColumns struct {
	// ID is a uuid, and Version an integer that every edit raises.
	ID, Version string
	// Give the region's pair, the city's or both: an integer and a text, which may be NULL.
	RegionID, RegionName string
	CityID, CityName     string
	// UpdatedAt is optional: a timestamptz, or a timestamp in UTC.
	UpdatedAt string
	// UpdatedBy is optional: a text that gets project.SystemActor.
	UpdatedBy string
}

// role is what one column is for.
type role struct {
	key, column string
	kind        columnKind
}

func (c ProjectColumns) roles() []role {
	return []role{
		{"id", c.ID, uuidKind}, {"version", c.Version, integerKind},
		{"region_id", c.RegionID, integerKind}, {"region_name", c.RegionName, textKind},
		{"city_id", c.CityID, integerKind}, {"city_name", c.CityName, textKind},
		{"updated_at", c.UpdatedAt, timeKind}, {"updated_by", c.UpdatedBy, authorKind},
	}
}

// Validate finds what is wrong with s whatever the database holds.
func (s ProjectSpec) Validate() error {
	if s.Table == "" {
		return errors.New("table is not set")
	}
	return cmp.Or(checkName("schema", s.Schema), checkName("table", s.Table), checkName("snapshots", s.Snapshots), s.Columns.validate())
}

func (c ProjectColumns) validate() error {
	switch {
	case c.ID == "":
		return errors.New("columns lacks id")
	case c.Version == "":
		return errors.New("columns lacks version")
	case (c.RegionID == "") != (c.RegionName == ""):
		return errors.New("columns needs both region_id and region_name, or neither")
	case (c.CityID == "") != (c.CityName == ""):
		return errors.New("columns needs both city_id and city_name, or neither")
	case c.RegionID == "" && c.CityID == "":
		return errors.New("columns needs the id and name of the region, the city or both")
	}
	keys := map[string]string{}
	for _, r := range c.roles() {
		if other, taken := keys[r.column]; taken && r.column != "" {
			return fmt.Errorf("columns gives %q as both %s and %s", r.column, other, r.key)
		}
		if err := checkName("columns."+r.key, r.column); err != nil {
			return err
		}
		keys[r.column] = r.key
	}
	return nil
}

func checkName(key, name string) error {
	if len(name) > maxNameBytes || !utf8.ValidString(name) || strings.ContainsRune(name, 0) {
		return fmt.Errorf("%s is %q, but a name in PostgreSQL is text of at most %d bytes", key, name, maxNameBytes)
	}
	return nil
}

// relation names the table or the view, in a message or an argument.
func (s ProjectSpec) relation(name string) string { return pgx.Identifier{s.Schema, name}.Sanitize() }

// from names the table or the view in a statement, as p.
func (s ProjectSpec) from(name string) string { return quote(s.Schema) + "." + quote(name) + " AS p" }

// quote writes a name for a statement. A brace is escaped, or Config.expand could
// take it for the start of {schema}.
func quote(name string) string {
	quoted := pgx.Identifier{name}.Sanitize()
	if !strings.Contains(name, "{") {
		return quoted
	}
	return "U&" + strings.NewReplacer(`\`, `\\`, "{", `\007B`).Replace(quoted)
}
