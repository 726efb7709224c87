package clickhouse

import (
	"encoding/hex"
	"strings"

	"github.com/google/uuid"
)

// The client does not escape backslashes in arguments, so it is given none. All
// that enters a statement passes through this file.

const identifierRule = "must consist of ASCII letters, digits, _ and -"

func isIdentifier(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return name != "" && strings.Trim(name, allowed) == ""
}

// quote takes a name that has passed isIdentifier.
func quote(name string) string { return "`" + name + "`" }

// nameLiteral takes a name that has passed isIdentifier.
func nameLiteral(name string) string { return "'" + name + "'" }

// textLiteral spells text in hexadecimal, which leaves nothing to escape.
func textLiteral(text string) string { return "unhex('" + hex.EncodeToString([]byte(text)) + "')" }

func keyLiteral(key uuid.UUID) string { return "'" + key.String() + "'" }
