package clickhouse_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// generator makes types, and values of them that avoid the documented differences from JSONEachRow.
type generator struct {
	*rand.Rand
	json bool
}

// sample is a type, and a source of its values as JSON.
type sample struct {
	sql   string
	value func() string
}

func (g generator) oneOf(texts ...string) string { return texts[g.IntN(len(texts))] }

func (g generator) perhapsQuoted(text string) string { return g.oneOf(text, text, `"`+text+`"`) }

func several(n int, next func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = next(i)
	}
	return strings.Join(items, ",")
}

func (g generator) list(n int, value func() string) string {
	return "[" + several(n, func(int) string { return value() }) + "]"
}

// column returns the definition of one column, and a source of its field.
func (g generator) column(name string) (definition string, field func() string) {
	s := g.anyType(2)
	member := func(value string) string { return fmt.Sprintf("%q:%s", name, value) }
	switch g.IntN(8) {
	case 0:
		return fmt.Sprintf("`%s.Part` %s", name, s.sql), func() string {
			return g.oneOf(member(`{"Part":`+s.value()+`}`), fmt.Sprintf(`"%s.Part":%s`, name, s.value()))
		}
	case 1:
		return fmt.Sprintf("%s Nested(Part %s)", name, s.sql), func() string { return member(`{"Part":` + g.list(g.IntN(3), s.value) + `}`) }
	case 2:
		definition = name + " " + g.oneOf("Int16 DEFAULT -7", "Nullable(Int16) DEFAULT 7", "Int16 DEFAULT 3 + 4", "Nullable(Int16)", "String DEFAULT 'x'")
		return definition, func() string { return g.oneOf(member("1"), member("null"), `"Not`+name+`":1`) }
	}
	return name + " " + s.sql, func() string { return member(s.value()) }
}

func (g generator) anyType(depth int) sample {
	choice := g.IntN(12)
	if depth == 0 || choice > 5 {
		return g.perhapsNullable(g.scalar())
	}
	a, b := g.anyType(depth-1), g.anyType(depth-1)
	switch choice {
	case 0:
		return sample{"Array(" + a.sql + ")", func() string { return g.list(g.IntN(3), a.value) }}
	case 1:
		return sample{"Map(" + g.oneOf("String", "LowCardinality(String)", "UInt16") + ", " + a.sql + ")", func() string {
			return "{" + several(g.IntN(3), func(i int) string { return fmt.Sprintf(`"%d":%s`, 9-i, a.value()) }) + "}"
		}}
	case 2:
		return sample{"Tuple(" + a.sql + ", " + b.sql + ")", func() string { return "[" + a.value() + ", " + b.value() + "]" }}
	case 3:
		return sample{"Tuple(a " + a.sql + ", b " + b.sql + ")", func() string {
			return `{"b":` + b.value() + `,"a":` + a.value() + `}`
		}}
	case 4:
		if g.json {
			return sample{g.oneOf("JSON", "JSON(max_dynamic_paths = 1)", "JSON(SKIP k1)"), func() string { return g.object(2) }}
		}
	}
	point := func() string { return g.list(2, g.float) }
	if g.IntN(2) == 0 {
		return sample{"Point", point}
	}
	return sample{"Ring", func() string { return g.list(g.IntN(3), point) }}
}

func (g generator) perhapsNullable(s sample) sample {
	if g.IntN(3) == 0 {
		value := s.value
		s = sample{"Nullable(" + s.sql + ")", func() string { return g.oneOf(value(), value(), "null") }}
	}
	if strings.Contains(s.sql, "String") && g.IntN(3) == 0 {
		s.sql = "LowCardinality(" + s.sql + ")"
	}
	return s
}

func (g generator) scalar() sample {
	zone := g.oneOf("UTC", "Europe/Moscow", "Asia/Kolkata")
	switch g.IntN(14) {
	case 0, 1:
		return sample{"String", func() string { return g.oneOf(g.text(), g.object(1), g.list(2, g.text), g.float(), "true") }}
	case 2:
		return sample{"FixedString(24)", g.text}
	case 3:
		return sample{"Bool", func() string { return g.oneOf("true", "false", "1", "0") }}
	case 4, 5:
		return g.integer()
	case 6:
		return sample{g.oneOf("Float32", "Float64"), func() string { return g.oneOf(g.perhapsQuoted(g.float()), "true") }}
	case 7:
		digits := 3 + g.IntN(74)
		scale := 1 + g.IntN(digits-1)
		return sample{fmt.Sprintf("Decimal(%d, %d)", digits, scale), func() string {
			return g.perhapsQuoted(g.oneOf("", "-") + "1" + g.digits(g.IntN(digits-scale)) + "." + g.digits(1+g.IntN(scale)))
		}}
	case 8:
		return sample{"UUID", func() string { return fmt.Sprintf(`"%08X-0000-4000-8000-%012x"`, g.Uint32(), g.Uint32()) }}
	case 9:
		return sample{"Enum8('a' = -1, 'b c' = 5)", func() string { return g.oneOf(`"a"`, `"b c"`, "5") }}
	case 10:
		if g.IntN(2) == 0 {
			return sample{"IPv4", g.address}
		}
		return sample{"IPv6", func() string { return g.oneOf(g.address(), fmt.Sprintf(`"2001:DB8::%x"`, g.IntN(1<<16))) }}
	case 11:
		return sample{g.oneOf("Date", "Date32"), func() string { return g.time(time.DateOnly) }}
	case 12:
		return sample{"DateTime('" + zone + "')", func() string {
			return g.oneOf(g.time(time.DateTime), g.time(time.RFC3339), g.time(time.DateOnly), g.perhapsQuoted("17"+g.digits(8)))
		}}
	}
	return sample{fmt.Sprintf("DateTime64(%d, '%s')", g.IntN(10), zone), func() string {
		return g.oneOf(g.time(time.DateTime), g.time(time.RFC3339Nano), g.time("2006-01-02T15:04:05.0000000"), g.time("2006-01-02T15:04"))
	}}
}

func (g generator) integer() sample {
	bits := 8 << g.IntN(6)
	signed := g.IntN(2) == 0
	count := new(big.Int).Lsh(big.NewInt(1), uint(bits))
	least := new(big.Int)
	sql := fmt.Sprint("UInt", bits)
	if signed {
		least.Neg(least.Rsh(count, 1))
		sql = sql[1:]
	}
	return sample{sql, func() string {
		n, _ := new(big.Int).SetString(g.oneOf(g.digits(80), g.digits(80), "0", "-1"), 10)
		n.Add(n.Mod(n, count), least)
		return g.oneOf(n.String(), g.perhapsQuoted(n.String()), "true", "0")
	}}
}

func (g generator) digits(n int) string {
	return strings.ReplaceAll(several(n, func(int) string { return strconv.Itoa(g.IntN(10)) }), ",", "")
}

// float returns one that is exact in binary, since the server's fast parser may miss the nearest float.
func (g generator) float() string {
	return strconv.FormatFloat(float64(g.IntN(4000)-2000)/8, 'f', -1, 64)
}

func (g generator) text() string {
	return `"` + g.oneOf("", "a b", "Дом", `\u0416\ud83d\ude00`, `\t\n\"\\\/`, "12", "'?", "2026-03-01") + g.oneOf("", "x") + `"`
}

func (g generator) address() string {
	return fmt.Sprintf(`"%d.%d.0.%d"`, g.IntN(256), g.IntN(256), g.IntN(256))
}

func (g generator) time(layout string) string {
	zone := time.FixedZone("", 1800*(g.IntN(40)-20))
	return `"` + time.Unix(1_500_000_000+g.Int64N(1e9), g.Int64N(1e9)).In(zone).Format(layout) + `"`
}

func (g generator) object(depth int) string {
	value := func() string { return g.oneOf(g.text(), g.float(), "1"+g.digits(g.IntN(18)), "false", "null") }
	return "{" + several(g.IntN(4), func(i int) string {
		member := g.oneOf(value(), value(), g.list(g.IntN(3), value))
		if depth > 0 && g.IntN(3) == 0 {
			member = g.oneOf(g.object(depth-1), g.list(2, func() string { return g.object(depth - 1) }))
		}
		return fmt.Sprintf(`"k%d": %s`, 2-i, member)
	}) + "}"
}
