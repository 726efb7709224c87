package catalog

import (
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
)

func TestTheServerExpandsAClustersMacros(t *testing.T) {
	for name, want := range map[string]string{
		"main":    sqltext.Text("main"),
		"of-{id}": "replaceAll(" + sqltext.Text("of-{id}") + ", " + sqltext.Literal("{id}") + ", getMacro(" + sqltext.Literal("id") + "))",
	} {
		if got := expandSQL(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
