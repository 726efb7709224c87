package definition

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Difference is a key that a process has otherwise than its store. A value is empty where the
// key is not set.
type Difference struct {
	// Key starts with its section, as in "handbook.group".
	Key         string
	Stored, Own string
}

func (d Difference) String() string {
	return fmt.Sprintf("%s is %s in the store and %s here", d.Key, quote(d.Stored), quote(d.Own))
}

func quote(value string) string {
	if value == "" {
		return "not set"
	}
	return fmt.Sprintf("%q", value)
}

// Compare returns the keys in which a process's sections differ from the stored ones, in order. A
// section that has no stored definition differs in nothing, unless another has its table.
func (all Records) Compare(own []Section) []Difference {
	var differences []Difference
	for _, section := range own {
		if stored := all.Of(section.Name).Definition; stored != nil {
			for _, key := range slices.Sorted(maps.Keys(Merge(stored, section.Definition))) {
				if stored[key] != section.Definition[key] {
					differences = append(differences, Difference{section.Name + "." + key, stored[key], section.Definition[key]})
				}
			}
		}
		for _, rival := range all.Rivals(section) {
			differences = append(differences, Difference{Key: rival.Section + "." + TableKey, Stored: rival.Definition[TableKey]})
		}
	}
	return differences
}

// Check returns a *Mismatch if Compare finds a difference.
func (all Records) Check(own []Section) error {
	if differences := all.Compare(own); len(differences) > 0 {
		return &Mismatch{differences}
	}
	return nil
}

// Mismatch is the error of a process whose definition is not its copy's.
type Mismatch struct{ Differences []Difference }

func (m *Mismatch) Error() string {
	texts := make([]string, len(m.Differences))
	for i, difference := range m.Differences {
		texts[i] = difference.String()
	}
	return "the copy has another definition: " + strings.Join(texts, "; ")
}

// OnlyGoCode reports whether the process differs only in lacking some program's code, or in having
// its own. It may then show status, rows and letters, since those need none of it.
func (m *Mismatch) OnlyGoCode() bool {
	return !slices.ContainsFunc(m.Differences, func(d Difference) bool { return !IsGoCode(d.Stored) && !IsGoCode(d.Own) })
}

// UnfilledColumns is the error of a table that has values which the stream would replace by defaults.
type UnfilledColumns struct {
	Section string
	Columns []string
	// Defect is the first event's, if no event is valid.
	Defect string
}

func (u *UnfilledColumns) Error() string {
	if u.Defect != "" {
		return fmt.Sprintf("the table has rows, and no event on the topic fits it; the first fails with %q: "+
			"map the field in %s.fields, or give the column a DEFAULT", u.Defect, u.Section)
	}
	return fmt.Sprintf("the table has values in %s that no event on the topic would fill, so the stream would wipe them: "+
		"map the field in %s.fields, give the column a DEFAULT that computes it, or accept its default with `fields: {%s: none}`",
		strings.Join(u.Columns, ", "), u.Section, u.Columns[0])
}

// IsRefusal reports whether err holds a *Mismatch, a *GroupRefusal or an *UnfilledColumns.
func IsRefusal(err error) bool {
	_, mismatch := errors.AsType[*Mismatch](err)
	_, group := errors.AsType[*GroupRefusal](err)
	_, columns := errors.AsType[*UnfilledColumns](err)
	return mismatch || group || columns
}
