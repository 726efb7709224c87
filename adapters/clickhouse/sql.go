package clickhouse

import (
	"encoding/hex"
	"strings"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
)

// The client does not escape backslashes in arguments, so it is given none. All
// that enters a statement passes through this file.

const identifierRule = "must consist of ASCII letters, digits, _ and -"

func isIdentifier(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return name != "" && strings.Trim(name, allowed) == ""
}

func quote(name string) string { return native.Quote(name) }

// nameLiteral takes a name that has passed isIdentifier.
func nameLiteral(name string) string { return "'" + name + "'" }

// textLiteral spells text in hexadecimal, which leaves nothing to escape.
func textLiteral(text string) string { return "unhex('" + hex.EncodeToString([]byte(text)) + "')" }

// stringLiteral is textLiteral for where the grammar takes no expression.
func stringLiteral(text string) string {
	var escaped strings.Builder
	for _, c := range []byte(text) {
		escaped.WriteString(`\x` + hex.EncodeToString([]byte{c}))
	}
	return "'" + escaped.String() + "'"
}

func keyLiteral(key uuid.UUID) string { return "'" + key.String() + "'" }
