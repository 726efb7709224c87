package clickhouse

import (
	"strings"

	"github.com/pin-chessboard/pinsync/domain/column"
)

// parseExactType is column.Parse for a supported type, but every Name in it keeps LowCardinality.
func parseExactType(text string) *column.Type {
	t := column.Parse(text)
	t.Name = text
	_, rest, _ := strings.Cut(text, "(")
	args := splitList(rest)
	if t.Key != nil {
		t.Key = parseExactType(args[0])
	}
	if t.Elem != nil {
		t.Elem = parseExactType(args[len(args)-1])
	}
	return t
}

// splitList splits text at the commas that are outside of brackets and quotes. It stops at
// a bracket that closes the list.
func splitList(text string) []string {
	var items []string
	var openQuote byte
	start, depth := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case openQuote != 0:
			if c == openQuote {
				openQuote = 0
			}
		case c == '\'' || c == '`':
			openQuote = c
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			if depth--; depth < 0 {
				text = text[:i]
			}
		case c == ',' && depth == 0:
			items, start = append(items, strings.TrimSpace(text[start:i])), i+1
		}
	}
	return append(items, strings.TrimSpace(text[start:]))
}
