package sqltext

import (
	"slices"
	"strings"
)

// Tokens is the top level of SQL that has no comments. A token is a word, a quoted text, a
// sign, or a pair of brackets with all between them. Each keeps the space before it.
type Tokens []string

// Scan takes any text. A quote or a bracket that is never closed runs to its end.
func Scan(sql string) Tokens {
	var tokens Tokens
	for {
		start := len(sql) - len(strings.TrimLeft(sql, " \t\r\n"))
		if start == len(sql) {
			return tokens
		}
		end := start + tokenLen(sql[start:])
		tokens = append(tokens, sql[:end])
		sql = sql[end:]
	}
}

func tokenLen(sql string) int {
	depth := 0
	for i := 0; i < len(sql); {
		c := sql[i]
		switch {
		case isQuote(c):
			i += quotedLen(sql[i:])
		case c == '(' || c == '[':
			depth++
			i++
		case c == ')' || c == ']':
			depth--
			i++
		case isWordByte(c):
			for i < len(sql) && isWordByte(sql[i]) {
				i++
			}
		default:
			i++
		}
		if depth <= 0 {
			return i
		}
	}
	return len(sql)
}

func quotedLen(sql string) int {
	for i := 1; i < len(sql); i++ {
		switch sql[i] {
		case '\\':
			i++
		case sql[0]:
			return i + 1
		}
	}
	return len(sql)
}

func isQuote(c byte) bool { return c == '\'' || c == '`' || c == '"' }

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// String returns the SQL as it was written.
func (t Tokens) String() string { return strings.TrimSpace(strings.Join(t, "")) }

// At returns a token without its space, or "" past the end.
func (t Tokens) At(i int) string {
	if i >= len(t) {
		return ""
	}
	return strings.TrimLeft(t[i], " \t\r\n")
}

// Split returns the items between the commas.
func (t Tokens) Split() []Tokens {
	var items []Tokens
	start := 0
	for i := range t {
		if t.At(i) == "," {
			items = append(items, t[start:i])
			start = i + 1
		}
	}
	if len(t) > 0 {
		items = append(items, t[start:])
	}
	return items
}

// List returns the items in the first pair of round brackets: the arguments of a call, or the
// elements of a CREATE TABLE.
func (t Tokens) List() []Tokens {
	for i := range t {
		if inside, found := strings.CutPrefix(t.At(i), "("); found {
			return Scan(strings.TrimSuffix(inside, ")")).Split()
		}
	}
	return nil
}

// Cut splits t around the first use of a keyword, which may be several words. A column may have
// a keyword's name, so a word counts only where it follows a whole expression.
func (t Tokens) Cut(keyword string) (before, after Tokens, found bool) {
	words := strings.Fields(keyword)
	wantOperand := true
	for i := range t {
		if !wantOperand && t[i:].startsWith(words) {
			return t[:i], t[i+len(words):], true
		}
		wantOperand = isOperator(t.At(i))
	}
	return t, nil, false
}

func (t Tokens) startsWith(words []string) bool {
	for i, word := range words {
		if t.At(i) != word {
			return false
		}
	}
	return true
}

// operatorWords are those that an expression follows.
var operatorWords = []string{
	"AND", "OR", "NOT", "IN", "LIKE", "ILIKE", "BY", "KEY", "WHERE", "SET", "DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL",
}

func isOperator(token string) bool {
	return len(token) == 1 && !isWordByte(token[0]) || slices.Contains(operatorWords, token)
}

var escapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`, "\\`", "`", `\"`, `"`, `\n`, "\n", `\r`, "\r", `\t`, "\t", `\b`, "\b", `\f`, "\f", `\0`, "\x00")

// Unquote returns what a quoted name or text stands for, and any other SQL as it is.
func Unquote(sql string) string {
	if len(sql) < 2 || !isQuote(sql[0]) || quotedLen(sql) != len(sql) {
		return sql
	}
	return escapes.Replace(sql[1 : len(sql)-1])
}
