package setting

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown is a PINSYNC_* variable that is no setting, and the setting whose name is nearest.
type Unknown struct{ Name, Nearest string }

// notOurs matches what Kubernetes sets for a service whose name begins with pinsync, and the test
// stack's variables. A bare _PORT is told from a user's own, such as PINSYNC_POSTGRES_PORT, by its value.
var notOurs = regexp.MustCompile(`^PINSYNC_(STACK(_\w*)?=|PORT=|` +
	`(\w+_)?(SERVICE_HOST=|SERVICE_PORT(_\w+)?=|PORT=(tcp|udp|sctp)://|PORT_\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?=))`)

// FindUnknown returns the PINSYNC_* variables of an environment that have a value and are not known.
func FindUnknown(environ, known []string) []Unknown {
	var unknown []Unknown
	for _, entry := range slices.Sorted(slices.Values(environ)) {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, Variable("")) || value == "" || slices.Contains(known, name) || notOurs.MatchString(entry) {
			continue
		}
		distance := func(other string) int { return levenshtein.ComputeDistance(strings.ToUpper(name), other) }
		nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
		unknown = append(unknown, Unknown{Name: name, Nearest: nearest})
	}
	return unknown
}
