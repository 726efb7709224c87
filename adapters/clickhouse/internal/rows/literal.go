package rows

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
)

var (
	number      = regexp.MustCompile(`^-?(\d+\.?\d*(e[-+]?\d+)?|inf|nan)$`)
	literalWord = regexp.MustCompile(`^(NULL|true|false|inf|nan)$`)
	// conversion matches the functions that only give their arguments a type.
	conversion = regexp.MustCompile(
		`^(_?CAST|array|tuple|map|to(U?Int\d+|Float\d+|Decimal\d+|(Fixed)?String|Bool|UUID|Date(32|Time|Time64)?|IPv[46]|Nullable))$`)
)

// isLiteral reports whether SQL that the server wrote is a literal, a collection of literals, or a
// cast of one. Any other expression may have another value each time, whatever the server says.
func isLiteral(sql string) bool {
	tokens := sqltext.Scan(sql)
	first := tokens.At(0)
	switch {
	case number.MatchString(sql), literalWord.MatchString(sql):
		return true
	case len(tokens) == 1 && first[0] == '\'':
		return true
	case len(tokens) == 1 && isBracketed(first):
		return areLiterals(first)
	case len(tokens) == 2 && conversion.MatchString(first) && strings.HasPrefix(tokens.At(1), "("):
		return areLiterals(tokens.At(1))
	}
	return false
}

func isBracketed(token string) bool { return token[0] == '(' || token[0] == '[' }

// inside returns what is between a token's brackets.
func inside(bracketed string) sqltext.Tokens {
	return sqltext.Scan(bracketed[1:max(1, len(bracketed)-1)])
}

func areLiterals(bracketed string) bool {
	return !slices.ContainsFunc(inside(bracketed).Split(), func(item sqltext.Tokens) bool { return !isLiteral(item.String()) })
}

var word = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// bareWords returns the words of an expression that are neither quoted, nor called, nor literals.
func bareWords(tokens sqltext.Tokens) []string { return wordsOf(tokens, false) }

// calledWords returns the names of the functions that an expression calls.
func calledWords(tokens sqltext.Tokens) []string { return wordsOf(tokens, true) }

func wordsOf(tokens sqltext.Tokens, called bool) []string {
	var words []string
	for i := range tokens {
		token := tokens.At(i)
		switch {
		case isBracketed(token):
			words = append(words, wordsOf(inside(token), called)...)
		case word.MatchString(token) && !literalWord.MatchString(token) && strings.HasPrefix(tokens.At(i+1), "(") == called:
			words = append(words, token)
		}
	}
	return words
}
