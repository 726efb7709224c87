package projects

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pin-chessboard/pinsync/domain/project"
)

// maxNameBytes is where PostgreSQL cuts a name short.
const maxNameBytes = 63

// Validate finds what is wrong with the mapping whatever the database holds.
func (t *Mapped) Validate() error {
	if t.name == "" {
		return errors.New("table is not set")
	}
	return cmp.Or(checkName("schema", t.schema), checkName("table", t.name), checkName("snapshots", t.snapshots), t.columns.validate(), t.validatePayload(), t.validateActor())
}

func (t *Mapped) validateActor() error {
	switch {
	case t.actor != project.SystemActor && t.columns.UpdatedBy == "":
		return errors.New("actor is set, but columns lacks updated_by, which would hold it")
	case !utf8.ValidString(t.actor) || strings.ContainsRune(t.actor, 0):
		return fmt.Errorf("actor is %q, which PostgreSQL cannot store as text", t.actor)
	}
	return nil
}

func (t *Mapped) validatePayload() error {
	switch {
	case len(t.publish) == 0 && t.snapshots == "":
		return errors.New("nothing says what a project's event holds: list its columns in publish, or name a view in snapshots")
	case len(t.publish) > 0 && t.snapshots != "":
		return errors.New("publish and snapshots both say what a project's event holds: keep one")
	}
	for i, name := range t.publish {
		if name == "" {
			return fmt.Errorf("item %d of publish is empty", i+1)
		}
		if slices.Contains(t.publish[:i], name) {
			return fmt.Errorf("publish lists %q twice", name)
		}
		if err := checkName("a column in publish", name); err != nil {
			return err
		}
	}
	return nil
}

func (c Columns) validate() error {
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
