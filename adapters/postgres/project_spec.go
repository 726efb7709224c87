package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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
	// Publish lists the columns of each project's payload, which is a JSON object with
	// their names as keys, in this order. Set either Publish or Snapshots.
	Publish []string
	// Snapshots is a view with a uuid id and a JSON payload, which gives each project's event.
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
	return cmp.Or(checkName("schema", s.Schema), checkName("table", s.Table), checkName("snapshots", s.Snapshots), s.Columns.validate(), s.validatePayload())
}

func (s ProjectSpec) validatePayload() error {
	switch {
	case len(s.Publish) == 0 && s.Snapshots == "":
		return errors.New("nothing says what a project's event holds: list its columns in publish, or name a view in snapshots")
	case len(s.Publish) > 0 && s.Snapshots != "":
		return errors.New("publish and snapshots both say what a project's event holds: keep one")
	}
	for i, name := range s.Publish {
		if name == "" {
			return fmt.Errorf("item %d of publish is empty", i+1)
		}
		if slices.Contains(s.Publish[:i], name) {
			return fmt.Errorf("publish lists %q twice", name)
		}
		if err := checkName("a column in publish", name); err != nil {
			return err
		}
	}
	return nil
}

// payload is the published columns of p, as JSON. Unlike json_build_object, to_json
// takes any number of them and adds no spaces.
func (s ProjectSpec) payload() string {
	columns := column(s.Publish, func(name *string) string { return "p." + quote(*name) })
	return "(SELECT to_json(published.*)::text FROM (SELECT " + strings.Join(columns, ", ") + ") AS published)"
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
