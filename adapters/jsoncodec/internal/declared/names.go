package declared

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// dottedPath returns where the field of a column such as Address.City is, or nil if the name is no path.
func dottedPath(name string) jsonpath.Path {
	path := strings.Split(name, ".")
	if len(path) == 1 || slices.Contains(path, "") {
		return nil
	}
	return path
}

// checkNames refuses two columns, or two parts of a Tuple, that one field would fill.
func checkNames(columns []dimension.Column) error {
	var names []string
	for _, c := range columns {
		names = append(names, c.Name)
		for _, t := range c.Type.All() {
			var parts []string
			for _, f := range t.Fields {
				parts = append(parts, f.Name)
			}
			if a, b, found := findAlike(parts); found && t.Named() {
				return fmt.Errorf("the column %s has the parts %s and %s, which %s: rename one of them", c.Name, a, b, whyAlike)
			}
		}
	}
	if a, b, found := findAlike(names); found {
		return fmt.Errorf("the table has the columns %s and %s, which %s: rename one of them, or make it an ALIAS of the other", a, b, whyAlike)
	}
	return nil
}

const whyAlike = "one field would fill, since a name matches in any letter case and with or without _ and -"

func findAlike(names []string) (first, second string, found bool) {
	seen := map[string]string{}
	for _, name := range names {
		if earlier, found := seen[jsonpath.Fold(name)]; found {
			return earlier, name, true
		}
		seen[jsonpath.Fold(name)] = name
	}
	return "", "", false
}
