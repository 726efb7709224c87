package native

import (
	"fmt"
	"slices"
)

var oldestVersion = []int{24, 8}

// checkVersion takes the text of version(), as in 25.8.2.1.
func checkVersion(version string) error {
	found := make([]int, 2)
	if _, err := fmt.Sscanf(version, "%d.%d", &found[0], &found[1]); err != nil || slices.Compare(found, oldestVersion) < 0 {
		return fmt.Errorf("pinsync needs ClickHouse %d.%d or later, and this is %q", oldestVersion[0], oldestVersion[1], version)
	}
	return nil
}
