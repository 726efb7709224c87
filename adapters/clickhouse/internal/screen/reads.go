package screen

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
)

// These read SQL as the server writes it. A text or a name that only looks like a match
// costs a few controls.
var (
	// lookupPattern finds a dictionary, a Join or Set table, or the clock.
	lookupPattern     = regexp.MustCompile(`\b(dict[A-Z]\w*|joinGet\w*|now\w*|today|yesterday|file)\(|\bIN \(?[\w\x60-]+\.[A-Za-z_\x60]`)
	tablePattern      = regexp.MustCompile(`\b(ARRAY JOIN|FROM|JOIN) [^(]`)
	starPattern       = regexp.MustCompile(`(SELECT |DISTINCT |, |[.(])(\*|COLUMNS\()`)
	dictionaryPattern = regexp.MustCompile(`\bdict(?:Get|Has|IsIn)\w*\(('[^']+'|[\w.]+),`)
)

// readsOutside reports whether sql reads more than a row's own values. It may name that many
// tables, which stand for the rows.
func readsOutside(sql string, ownTables int) bool {
	tables := slices.DeleteFunc(tablePattern.FindAllString(sql, -1), func(clause string) bool { return strings.HasPrefix(clause, "ARRAY") })
	return len(tables) > ownTables || lookupPattern.MatchString(sql)
}

// mentions reports whether sql may read any of columns.
func mentions(sql string, columns ...string) bool {
	return slices.ContainsFunc(columns, func(name string) bool {
		return strings.Contains(sql, name) || strings.Contains(sql, sqltext.Quote(name)) || starPattern.MatchString(sql)
	})
}

// dictionaries returns the names of those that sql reads.
func dictionaries(sql string) []string {
	var names []string
	for _, match := range dictionaryPattern.FindAllStringSubmatch(sql, -1) {
		names = append(names, sqltext.Unquote(match[1]))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
