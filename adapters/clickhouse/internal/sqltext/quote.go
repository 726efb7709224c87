// Package sqltext writes names and values into statements, and reads the SQL that the server
// has written.
//
// The client does not escape backslashes in arguments, so it is given none. All that enters a
// statement passes through this package.
package sqltext

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
)

// IdentifierRule says what IsIdentifier asks of a name.
const IdentifierRule = "must consist of ASCII letters, digits, _ and -"

// IsIdentifier reports whether name may stand between quotes as it is.
func IsIdentifier(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return name != "" && strings.Trim(name, allowed) == ""
}

// Quote returns any name as an identifier.
func Quote(name string) string { return native.Quote(name) }

// Name returns a name that has passed IsIdentifier as a string literal that people can read.
func Name(name string) string { return "'" + name + "'" }

// Text returns an expression for any text. Hexadecimal leaves nothing to escape.
func Text(text string) string { return "unhex('" + hex.EncodeToString([]byte(text)) + "')" }

// Literal is Text for where the grammar takes no expression.
func Literal(text string) string {
	var escaped strings.Builder
	for _, c := range []byte(text) {
		escaped.WriteString(`\x` + hex.EncodeToString([]byte{c}))
	}
	return "'" + escaped.String() + "'"
}

// UUID returns id as a string literal.
func UUID(id uuid.UUID) string { return "'" + id.String() + "'" }

// SelectUUIDs returns a SELECT of ids, of which there must be some. They are one literal, since
// the server takes long to plan thousands.
func SelectUUIDs(ids []uuid.UUID) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = id.String()
	}
	return "SELECT toUUID(arrayJoin(splitByChar(',', materialize('" + strings.Join(texts, ",") + "')))) AS _id"
}

// Cells returns an expression for the cells of a value or a tuple. The client reads only
// this string, since it lacks many types and misreads others.
func Cells(expression string) string { return "formatRow('RowBinary', " + expression + ")" }

// Texts returns the distinct ones of texts, as they stand in the list after IN.
func Texts[T ~string](texts []T) string {
	var list []string
	for _, text := range slices.Compact(slices.Sorted(slices.Values(texts))) {
		list = append(list, Literal(string(text)))
	}
	return strings.Join(list, ", ")
}
