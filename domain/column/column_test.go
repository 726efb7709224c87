package column_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/column"
)

func TestAnIntegerFitsUpToItsBounds(t *testing.T) {
	for _, c := range []struct {
		of          column.Type
		least, most int64
	}{
		{column.Type{Kind: column.Int, Size: 1}, math.MinInt8, math.MaxInt8},
		{column.Type{Kind: column.Int, Size: 4}, math.MinInt32, math.MaxInt32},
		{column.Type{Kind: column.Uint, Size: 2}, 0, math.MaxUint16},
	} {
		for n, want := range map[int64]bool{c.least - 1: false, c.least: true, c.most: true, c.most + 1: false} {
			if cell, fits := c.of.AppendInt(nil, n); fits != want || len(cell) != c.of.Size {
				t.Errorf("%d as %s: got the cell %x, which fits: %t", n, c.of.Want(), cell, fits)
			}
		}
	}
}

func TestADecimalIsRoundedOrRefused(t *testing.T) {
	price, widest := &column.Type{Kind: column.Decimal, Size: 4, Digits: 5, Scale: 2}, &column.Type{Kind: column.Decimal, Size: 32, Digits: 76}
	for _, c := range []struct {
		of     *column.Type
		number string
		want   column.Number // empty if refused
	}{
		{price, "-12.5", "-12.50"},
		{price, "999.9900", "999.99"},
		{price, "1.25E+2", "125.00"},
		{price, "-0e999", "0.00"},
		{price, "1000", ""},
		{price, "0.004999", "0.00"},
		{price, "-0.005", "-0.01"},
		{price, "-0.0009", "0.00"},
		{price, "0.30000000000000004", "0.30"},
		{price, "99.995", "100.00"},
		{price, "999.995", ""},
		{price, "1e-2000000000", "0.00"},
		{price, "1e2000000000", ""},
		{price, "1,5", ""},
		{price, "", ""},
		{widest, "-" + strings.Repeat("9", 76), column.Number("-" + strings.Repeat("9", 76))},
	} {
		var got column.Number
		if cell, fits := c.of.AppendDecimal(nil, c.number); fits {
			cells := column.NewReader(cell)
			got = cells.Decimal(c.of)
		}
		if got != c.want {
			t.Errorf("%q is stored as %q, want %q", c.number, got, c.want)
		}
	}
}

func TestATimeIsCutButNeverWraps(t *testing.T) {
	day, millis := &column.Type{Kind: column.Date, Size: 2}, &column.Type{Kind: column.Time, Size: 8, Scale: 3}
	for _, c := range []struct {
		of       *column.Type
		at, want string
	}{
		{day, "2026-03-01T01:00:00+03:00", "2026-03-01T00:00:00Z"},
		{day, "2149-06-06T23:59:59Z", "2149-06-06T00:00:00Z"},
		{day, "2149-06-07T00:00:00Z", ""},
		{millis, "1969-12-31T23:59:59.9999Z", "1969-12-31T23:59:59.999Z"},
		{millis, "1899-12-31T23:59:59Z", ""},
	} {
		at, err := time.Parse(time.RFC3339, c.at)
		if err != nil {
			t.Fatal(err)
		}
		var got string
		if cell, fits := c.of.AppendTime(nil, at); fits {
			cells := column.NewReader(cell)
			got = cells.Time(c.of).Format(time.RFC3339Nano)
		}
		if got != c.want {
			t.Errorf("%s is stored as %q, want %q", c.at, got, c.want)
		}
	}
}

func TestAReaderIsDoneOnlyAfterWholeCells(t *testing.T) {
	text := &column.Type{Kind: column.Text, Nullable: true}
	list := &column.Type{Kind: column.Array, Elem: text}
	cell, _ := text.AppendText(text.AppendEmpty(list.AppendLen(nil, 2)), "text")
	for n := range len(cell) + 1 {
		cells := column.NewReader(cell[:n])
		if cells.Skip(list); cells.Done() != (n == len(cell)) {
			t.Errorf("after %d of %d bytes, Done is %t", n, len(cell), cells.Done())
		}
	}
}
