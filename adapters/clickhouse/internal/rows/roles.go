package rows

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// declaredSchema is stampSchema for a declared table, whose roles may lack the id.
func declaredSchema(stored catalog.Table, roles dimension.Roles) (*dimension.Schema, error) {
	if !stored.Engine.Replacing() {
		return nil, stored.CheckMerges(roles)
	}
	if err := checkStampNames(stored, roles); err != nil {
		return nil, err
	}
	roles.ID = cmp.Or(roles.ID, findID(stored, roles))
	if err := stored.CheckMerges(roles); err != nil {
		return nil, err
	}
	if err := checkID(stored, roles.ID); err != nil {
		return nil, err
	}
	if err := checkDistinctFields(stored, roles); err != nil {
		return nil, err
	}
	return stampSchema(stored, roles)
}

// checkStampNames says how to name the version and the time, if the table lacks either.
func checkStampNames(stored catalog.Table, roles dimension.Roles) error {
	var lacked, keys []string
	if _, exists := stored.Column(roles.Version); !exists {
		lacked = append(lacked, roles.Version+" for the version")
		keys = append(keys, "version: COLUMN")
	}
	if _, exists := stored.Column(roles.Time); !exists {
		lacked = append(lacked, roles.Time+" for the time")
		keys = append(keys, "time: COLUMN")
	}
	if len(lacked) == 0 {
		return nil
	}
	return stored.Unfitf("needs a column %s: add what it lacks, or name its own in the dimension's `columns: {%s}`",
		strings.Join(lacked, " and a column "), strings.Join(keys, ", "))
}

// findID returns the column that the sorting key or the usual names show to be the id, or "". It
// does not guess: a wrong column would get each event's Id.
func findID(stored catalog.Table, roles dimension.Roles) string {
	key := slices.DeleteFunc(slices.Clone(stored.SortingKey), roles.Has)
	var named, uuids []string
	for _, c := range stored.Columns {
		if name := fold(c.Name); name == "id" || name == fold(strings.TrimPrefix(stored.Name, "dim_"))+"id" {
			named = append(named, c.Name)
		}
		if c.Type == keyType.Name && slices.Contains(key, c.Name) {
			uuids = append(uuids, c.Name)
		}
	}
	switch {
	case len(key) == 1 && (len(uuids) == 1 || len(named) != 1):
		return key[0]
	case len(named) == 1:
		return named[0]
	case len(uuids) == 1 && uuids[0] == key[len(key)-1]:
		return uuids[0]
	default:
		return ""
	}
}

func checkID(stored catalog.Table, id string) error {
	const cure = "name the id in the dimension's `columns: {id: COLUMN}`"
	c, exists := stored.Column(id)
	switch {
	case !exists:
		return stored.Unfitf("is ordered by (%s), which does not tell which column takes an event's Id: order it by a UUID column, or %s",
			strings.Join(stored.SortingKey, ", "), cure)
	case c.Type != keyType.Name || !c.Writable():
		return stored.Unfitf("has the id %s as %s, but an event's Id is a GUID: make the table with `%s UUID`, or %s",
			id, strings.TrimSpace(c.Type+" "+c.DefaultKind), id, cure)
	}
	return nil
}

// checkDistinctFields refuses two columns, or two parts of a Tuple, whose names are spellings of one field.
func checkDistinctFields(stored catalog.Table, roles dimension.Roles) error {
	const why = "which one field would fill, since letter case, _ and - do not count in its name"
	var names []string
	for _, c := range stored.Columns {
		if !c.Writable() || roles.Has(c.Name) {
			continue
		}
		names = append(names, c.Name)
		if a, b, found := findAlikeParts(column.Parse(c.Type)); found {
			return stored.Unfitf("has in the column %s the parts %s and %s, %s: rename one", c.Name, a, b, why)
		}
	}
	if a, b, found := findAlike(names); found {
		return stored.Unfitf("has the columns %s and %s, %s: rename one, or make it an ALIAS of the other", a, b, why)
	}
	return nil
}

// findAlikeParts looks in each named Tuple within t, which may be nil.
func findAlikeParts(t *column.Type) (first, second string, found bool) {
	for _, inner := range t.All() {
		var names []string
		for _, f := range inner.Fields {
			names = append(names, f.Name)
		}
		if first, second, found = findAlike(names); found && inner.Named() {
			return first, second, true
		}
	}
	return "", "", false
}

func findAlike(names []string) (first, second string, found bool) {
	seen := map[string]string{}
	for _, name := range names {
		if earlier, found := seen[fold(name)]; found {
			return earlier, name, true
		}
		seen[fold(name)] = name
	}
	return "", "", false
}

var withoutSeparators = strings.NewReplacer("_", "", "-", "")

// fold returns what all spellings of a field share. As in an event, _id is another name than id.
func fold(name string) string {
	first := min(1, len(name))
	return strings.ToLower(name[:first] + withoutSeparators.Replace(name[first:]))
}

// stampSchema returns a Schema with all but its Columns.
func stampSchema(stored catalog.Table, roles dimension.Roles) (*dimension.Schema, error) {
	version := writableType(stored, roles.Version)
	if version == nil || version.Nullable || version.Kind != column.Int && version.Kind != column.Uint || version.Size > 8 {
		return nil, stored.Unfitf("needs a column %s that is an integer of up to 64 bits, and not Nullable", roles.Version)
	}
	at := writableType(stored, roles.Time)
	if at == nil || at.Nullable || at.Kind != column.Time {
		return nil, stored.Unfitf("needs a column %s that is a DateTime64 or a DateTime, and not Nullable", roles.Time)
	}
	schema := guessSchema(roles)
	schema.Version = version
	schema.Time = at
	schema.ByVersion = stored.Engine.Version() == roles.Version
	schema.Scattered = stored.Scatters(roles.ID)
	return schema, nil
}

// writableType returns nil unless the table has such a column, and an insert can fill it.
func writableType(stored catalog.Table, name string) *column.Type {
	c, _ := stored.Column(name)
	if !c.Writable() {
		return nil
	}
	return column.Parse(c.Type)
}

// guessSchema is that of a table with the widest stamp.
func guessSchema(roles dimension.Roles) *dimension.Schema {
	return &dimension.Schema{
		Key: roles.ID, VersionName: roles.Version, TimeName: roles.Time, Version: column.Parse("Int64"), Time: column.Parse("DateTime64(9)"),
	}
}

// CheckRoles refuses one column in two roles.
func CheckRoles(roles dimension.Roles) error {
	if roles.Version == roles.Time || roles.ID == roles.Version || roles.ID == roles.Time {
		return fmt.Errorf("the id, the version and the time need a column each, but have %q, %q and %q", roles.ID, roles.Version, roles.Time)
	}
	return nil
}
