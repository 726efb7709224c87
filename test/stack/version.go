package stack

import (
	"fmt"
	"os"
	"regexp"
)

var versionPattern = regexp.MustCompile(`^(\d+(\.\d+)*)?$`)

// versionFromEnv returns the version in an environment variable, or "". It ends
// up in paths and commands, so it may hold only numbers.
func versionFromEnv(name string) (string, error) {
	version := os.Getenv(name)
	if !versionPattern.MatchString(version) {
		return "", fmt.Errorf("%s must be numbers joined by dots, not %q", name, version)
	}
	return version, nil
}
