package clickhouse

import (
	"strconv"
	"strings"

	"github.com/pin-chessboard/pinsync/domain/column"
)

var plainTypes = map[string]column.Type{
	"String": {Kind: column.Text}, "Bool": {Kind: column.Bool, Size: 1}, "UUID": {Kind: column.UUID, Size: 16},
	"Int8": {Kind: column.Int, Size: 1}, "Int16": {Kind: column.Int, Size: 2},
	"Int32": {Kind: column.Int, Size: 4}, "Int64": {Kind: column.Int, Size: 8},
	"UInt8": {Kind: column.Uint, Size: 1}, "UInt16": {Kind: column.Uint, Size: 2},
	"UInt32": {Kind: column.Uint, Size: 4}, "UInt64": {Kind: column.Uint, Size: 8},
	"Float32": {Kind: column.Float, Size: 4}, "Float64": {Kind: column.Float, Size: 8},
	"Date": {Kind: column.Date, Size: 2}, "Date32": {Kind: column.Date, Size: 4}, "DateTime": {Kind: column.Time, Size: 4},
}

// parseType takes a type as the server spells it, and returns nil if it is not supported.
// The result's Name lacks LowCardinality, which changes no value.
func parseType(text string) *column.Type {
	family, rest, _ := strings.Cut(text, "(")
	args := splitList(strings.TrimSuffix(rest, ")"))
	t, plain := plainTypes[family]
	t.Name = text
	switch number, _ := strconv.Atoi(args[0]); {
	case plain:
	case family == "LowCardinality":
		return parseType(args[0])
	case family == "Nullable", family == "Array", family == "Map":
		return parseContainer(family, args)
	case family == "FixedString" && number > 0:
		t.Kind, t.Size = column.Text, number
	case family == "DateTime64" && number >= 0 && number <= 9:
		t.Kind, t.Size, t.Scale = column.Time, 8, number
	case family == "Decimal" && len(args) == 2:
		t.Kind, t.Size, t.Digits = column.Decimal, decimalSize(number), number
		t.Scale, _ = strconv.Atoi(args[1])
	case family == "Enum8":
		t.Kind, t.Size, t.Names = column.Enum, 1, enumNames(args)
	case family == "Enum16":
		t.Kind, t.Size, t.Names = column.Enum, 2, enumNames(args)
	default:
		return nil
	}
	return &t
}

// parseExactType is parseType for a supported type, but every Name in it keeps LowCardinality.
func parseExactType(text string) *column.Type {
	t := parseType(text)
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

func parseContainer(family string, args []string) *column.Type {
	first, last := parseType(args[0]), parseType(args[len(args)-1])
	switch {
	case first == nil || last == nil:
		return nil
	case family == "Array":
		return &column.Type{Name: "Array(" + last.Name + ")", Kind: column.Array, Elem: last}
	case family == "Nullable" && last.Elem == nil:
		last.Name, last.Nullable = "Nullable("+last.Name+")", true
		return last
	case family == "Map" && first.Elem == nil:
		return &column.Type{Name: "Map(" + first.Name + ", " + last.Name + ")", Kind: column.Map, Key: first, Elem: last}
	}
	return nil
}

func decimalSize(digits int) int {
	switch {
	case digits <= 9:
		return 4
	case digits <= 18:
		return 8
	case digits <= 38:
		return 16
	}
	return 32
}

var literalEscapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\n`, "\n", `\r`, "\r", `\t`, "\t", `\b`, "\b", `\f`, "\f", `\0`, "\x00")

// enumNames takes members such as 'Draft' = 0.
func enumNames(members []string) map[int64]string {
	names := make(map[int64]string, len(members))
	for _, member := range members {
		if i := strings.LastIndex(member, "' = "); i > 0 {
			number, _ := strconv.ParseInt(member[i+len("' = "):], 10, 64)
			names[number] = literalEscapes.Replace(member[1:i])
		}
	}
	return names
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
