package column_test

import (
	"math/big"
	"strings"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/pin-chessboard/pinsync/domain/column"
)

func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"Nested(`a b` Nullable(IPv6), c Map(LowCardinality(String), Polygon))", "Tuple(Decimal(9, 2), JSON(a UInt8, SKIP b))",
		`Array(Enum8('a\'' = 1))`, "DateTime64(3, 'Asia/Tokyo')", "FixedString(2)",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed := column.Parse(text)
		if (parsed == nil) != (column.ParseExact(text) == nil) {
			t.Fatal("only one of Parse and ParseExact takes it")
		}
		if parsed == nil {
			return
		}
		for _, part := range parsed.All() {
			if part.Size > 1<<10 {
				return
			}
		}
		cells := column.NewReader(parsed.AppendEmpty(nil))
		cells.Value(parsed)
		if !cells.Done() || !parsed.Holds(parsed) || parsed.Want() == "" {
			t.Fatalf("%+v cannot read its own empty cell", parsed)
		}
	})
}

func FuzzNumbersAgreeWithBigArithmetic(f *testing.F) {
	for _, number := range []string{"-999.995", "0.5e-2", "12345678901234567890", "-170141183460469231731687303715884105728", "+7"} {
		f.Add(number)
	}
	price, wide := column.Parse("Decimal(5, 2)"), column.Parse("Int128")
	f.Fuzz(func(t *testing.T, number string) {
		stored := func(of *column.Type, cell []byte, fits bool) column.Number {
			if !fits {
				return ""
			}
			cells := column.NewReader(cell)
			return cells.Decimal(of)
		}
		cell, fits := price.AppendDecimal(nil, number)
		d, err := decimal.NewFromString(number)
		if err == nil && max(d.Exponent(), -d.Exponent()) < 1000 && d.Exponent() > -1000 && !strings.Contains(number, ".-") && !strings.Contains(number, ".+") {
			var want string
			if rounded := d.Round(2); rounded.Abs().LessThan(decimal.NewFromInt(1000)) {
				want = rounded.StringFixed(2)
			}
			if got := stored(price, cell, fits); string(got) != want {
				t.Errorf("as a decimal it is %q, want %q", got, want)
			}
		}
		cell, fits = wide.AppendWide(nil, number)
		if n, ok := new(big.Int).SetString(number, 10); ok && len(number) <= 100 {
			var want string
			if limit := new(big.Int).Lsh(big.NewInt(1), 127); n.Cmp(limit) < 0 && n.Cmp(limit.Neg(limit)) >= 0 {
				want = n.String()
			}
			if got := stored(wide, cell, fits); string(got) != want {
				t.Errorf("as an Int128 it is %q, want %q", got, want)
			}
		}
	})
}
