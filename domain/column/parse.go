package column

import (
	"regexp"
	"strconv"
	"strings"
)

var plainTypes = map[string]Type{
	"String":  {Kind: Text},
	"Bool":    {Kind: Bool, Size: 1},
	"UUID":    {Kind: UUID, Size: 16},
	"Int8":    {Kind: Int, Size: 1},
	"Int16":   {Kind: Int, Size: 2},
	"Int32":   {Kind: Int, Size: 4},
	"Int64":   {Kind: Int, Size: 8},
	"UInt8":   {Kind: Uint, Size: 1},
	"UInt16":  {Kind: Uint, Size: 2},
	"UInt32":  {Kind: Uint, Size: 4},
	"UInt64":  {Kind: Uint, Size: 8},
	"Float32": {Kind: Float, Size: 4},
	"Float64": {Kind: Float, Size: 8},
	"Date":    {Kind: Date, Size: 2},
	"Date32":  {Kind: Date, Size: 4},
	"Int128":  {Kind: WideInt, Size: 16},
	"Int256":  {Kind: WideInt, Size: 32},
	"UInt128": {Kind: WideUint, Size: 16},
	"UInt256": {Kind: WideUint, Size: 32},
	"IPv4":    {Kind: IP, Size: 4},
	"IPv6":    {Kind: IP, Size: 16},
	"JSON":    {Kind: JSON},
}

// aliases are the types that the server keeps as others.
var aliases = map[string]string{
	"Point":           "Tuple(Float64, Float64)",
	"Ring":            "Array(Point)",
	"LineString":      "Array(Point)",
	"Polygon":         "Array(Ring)",
	"MultiLineString": "Array(LineString)",
	"MultiPolygon":    "Array(Polygon)",
}

// Parse returns the type that text names, such as "Nullable(Decimal(18, 2))", or nil if it is
// not supported. The result's Name lacks LowCardinality and Nested, which change no value.
func Parse(text string) *Type { return parser{}.parse(text) }

// ParseExact is Parse, but every Name keeps those two.
func ParseExact(text string) *Type { return parser{exact: true}.parse(text) }

type parser struct{ exact bool }

func (p parser) parse(text string) *Type {
	if alias, found := aliases[text]; found {
		t := p.parse(alias)
		t.Name = text
		return t
	}
	family, rest, _ := strings.Cut(text, "(")
	args := splitArguments(strings.TrimSuffix(rest, ")"))
	switch family {
	case "LowCardinality":
		t := p.parse(args[0])
		if t != nil && p.exact {
			t.Name = text
		}
		return t
	case "Nullable", "Array", "Map":
		return p.parseContainer(family, args)
	case "Tuple":
		return p.parseTuple(args)
	case "Nested":
		row := p.parseTuple(args)
		if row == nil {
			return nil
		}
		t := &Type{Name: "Array(" + row.Name + ")", Kind: Array, Elem: row}
		if p.exact {
			t.Name = text
		}
		return t
	}
	return parseScalar(text, family, args)
}

func parseScalar(text, family string, args []string) *Type {
	t, plain := plainTypes[family]
	switch family {
	case "DateTime":
		t = Type{Kind: Time, Size: 4, Zone: strings.Trim(args[0], "'")}
	case "FixedString":
		t = Type{Kind: Text, Size: number(args[0])}
		if t.Size < 1 {
			return nil
		}
	case "DateTime64":
		t = Type{Kind: Time, Size: 8, Scale: number(args[0])}
		if len(args) > 1 {
			t.Zone = strings.Trim(args[1], "'")
		}
		if t.Scale < 0 || t.Scale > 9 {
			return nil
		}
	case "Decimal":
		t = Type{Kind: Decimal, Digits: number(args[0]), Scale: number(args[len(args)-1])}
		t.Size = decimalSize(t.Digits)
		if len(args) != 2 || t.Digits < 1 || t.Digits > 76 || t.Scale < 0 || t.Scale > t.Digits {
			return nil
		}
	case "Enum8":
		t = Type{Kind: Enum, Size: 1, Names: enumNames(args)}
	case "Enum16":
		t = Type{Kind: Enum, Size: 2, Names: enumNames(args)}
	default:
		if !plain {
			return nil
		}
	}
	if t.Kind == Enum && t.Names == nil {
		return nil
	}
	t.Name = text
	return &t
}

// number returns -1 for a text that is no number.
func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return n
}

func (p parser) parseContainer(family string, args []string) *Type {
	first := p.parse(args[0])
	switch {
	case first == nil:
		return nil
	case family == "Array" && len(args) == 1:
		return &Type{Name: "Array(" + first.Name + ")", Kind: Array, Elem: first}
	case family == "Nullable" && len(args) == 1 && first.Elem == nil && first.Kind != Tuple:
		first.Name = "Nullable(" + first.Name + ")"
		first.Nullable = true
		return first
	case family == "Map" && len(args) == 2 && first.Elem == nil && first.Kind != Tuple && first.Kind != JSON:
		elem := p.parse(args[1])
		if elem == nil {
			return nil
		}
		return &Type{Name: "Map(" + first.Name + ", " + elem.Name + ")", Kind: Map, Key: first, Elem: elem}
	}
	return nil
}

// fieldName matches the name with which an argument of a Tuple may begin.
var fieldName = regexp.MustCompile("^(\\w+|`(?:[^`\\\\]|\\\\.)+`)\\s+")

func (p parser) parseTuple(args []string) *Type {
	t := &Type{Kind: Tuple}
	spelled := make([]string, len(args))
	for i, arg := range args {
		prefix := fieldName.FindString(arg)
		name := strings.TrimSpace(prefix)
		f := Field{Name: name, Type: p.parse(arg[len(prefix):])}
		if f.Type == nil || i > 0 && t.Named() != (name != "") {
			return nil
		}
		if strings.HasPrefix(name, "`") {
			f.Name = literalEscapes.Replace(name[1 : len(name)-1])
		}
		t.Fields = append(t.Fields, f)
		spelled[i] = strings.TrimPrefix(name+" "+f.Type.Name, " ")
	}
	t.Name = "Tuple(" + strings.Join(spelled, ", ") + ")"
	return t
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

var literalEscapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`, "\\`", "`", `\n`, "\n", `\r`, "\r", `\t`, "\t", `\b`, "\b", `\f`, "\f", `\0`, "\x00")

// enumNames takes members such as 'Draft' = 0, and returns nil if one is not of that form.
func enumNames(members []string) map[int64]string {
	names := make(map[int64]string, len(members))
	for _, member := range members {
		end := strings.LastIndexByte(member, '\'')
		if end < 1 || member[0] != '\'' {
			return nil
		}
		value, err := strconv.ParseInt(strings.TrimLeft(member[end+1:], " ="), 10, 16)
		if err != nil {
			return nil
		}
		names[value] = literalEscapes.Replace(member[1:end])
	}
	return names
}

// splitArguments splits text at the commas that are outside of brackets and quotes.
func splitArguments(text string) []string {
	var args []string
	var start, depth int
	var quote byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '`':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 0:
			args = append(args, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
	}
	return append(args, strings.TrimSpace(text[start:]))
}
