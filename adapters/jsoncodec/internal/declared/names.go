package declared

import (
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
)

// dottedPath returns where the field of a column such as Address.City is, or nil if the name is no path.
func dottedPath(name string) jsonpath.Path {
	path := strings.Split(name, ".")
	if len(path) == 1 || slices.Contains(path, "") {
		return nil
	}
	return path
}
