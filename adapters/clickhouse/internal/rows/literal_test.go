package rows

import (
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
)

var literals = map[string]bool{
	`-1`: true, `1.5e-7`: true, `'now(), \''`: true, `NULL`: true, `[]`: true, `[(1, 'a'), (-2, NULL)]`: true, `map('a', [1])`: true,
	`CAST('1', 'UInt8')`: true, `toDecimal64('1.5', 2)`: true, `toIPv4('0.0.0.0')`: true,
	``: false, `CURRENT_TIMESTAMP`: false, `generateUUIDv4()`: false, `today()`: false, `toDate(now())`: false, `[rand()]`: false,
	`N`: false, `-N`: false, `'a' || N`: false, `(1 + N)`: false, `toUInt8(1) + N`: false, `[1][N]`: false,
}

func TestOnlyALiteralIsTakenForOne(t *testing.T) {
	for sql, want := range literals {
		if isLiteral(sql) != want {
			t.Errorf("isLiteral(%s) is %t", sql, !want)
		}
	}
}

func TestBareWords(t *testing.T) {
	got := bareWords(sqltext.Scan("if(N > 1, [toDate(CURRENT_DATE)], NULL) || 'quoted' || `also`"))
	if want := []string{"N", "CURRENT_DATE"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzALiteralNamesNothing(f *testing.F) {
	for sql := range literals {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		if words := bareWords(sqltext.Scan(sql)); isLiteral(sql) && len(words) > 0 {
			t.Errorf("a literal has the words %q", words)
		}
	})
}
