package stacktest

import (
	"crypto/rand"
	"regexp"
	"strings"
	"testing"
)

var unsafeInName = regexp.MustCompile(`[^a-z0-9]+`)

// Name returns a new name on each call, made from the test's own, that needs no
// quoting as a database, table, topic or group. It has at most 48 characters,
// which leaves room for a suffix within PostgreSQL's 63.
func Name(tb testing.TB) string {
	const stemLength, randomLength = 37, 10
	stem := unsafeInName.ReplaceAllString(strings.ToLower(tb.Name()), "_")
	return stem[:min(len(stem), stemLength)] + "_" + strings.ToLower(rand.Text()[:randomLength])
}
