package connect

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

var errNpgsql = errors.New("this is an Npgsql connection string (Host=...;Port=...;Database=...), which only .NET reads: " + writeURL)

var (
	// opaqueValue is one in which libpq's form may have any text: in quotes, or a password after a space.
	opaqueValue = regexp.MustCompile(`=\s*'(\\.|[^'\\])*'|[^;\s]\s+(ssl)?password\s*=\s*\S*`)
	// npgsqlKey gives what comes before one of Npgsql's usual keys, and the key.
	npgsqlKey = regexp.MustCompile(`(?i)(;\s*|^|\s)(host|server|port|database|db|user ?(?:name|id)|uid|password|pwd|ssl ?mode)\s*=`)
	// sharedKeys are those of them that pgx reads too, in this spelling only.
	sharedKeys = []string{"host", "port", "database", "password", "sslmode"}
)

// isNpgsql reports whether dsn is in .NET's form. pgx would take that for a setting of the
// server's, and connect to the default host.
func isNpgsql(dsn string) bool {
	if isURL(dsn) {
		return false
	}
	for _, match := range npgsqlKey.FindAllStringSubmatch(opaqueValue.ReplaceAllString(dsn, "="), -1) {
		separator, key := match[1], match[2]
		if strings.HasPrefix(separator, ";") || !slices.Contains(sharedKeys, key) {
			return true
		}
	}
	return false
}
