package cli

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestExplainShowsUsersTextAsText(t *testing.T) {
	const text = "a\x1b[2J\u009b\u202e\r\n\t\x00\xff\x7fz"
	value := audit.ValueOf(text)
	changes := []audit.Change{{Field: text, From: value, To: value}}
	x := app.Explanation{
		Name: "city 7", Topic: "cities", Finding: audit.Different, Differences: changes,
		Row: &audit.StoredRow{Fields: []audit.Field{{Name: text, Value: value}}, Version: "1"},
		Events: []audit.Step{{
			Key: text, MessageID: text, Changes: changes, Defect: &event.Defect{Code: text, Reason: text},
			Time: time.Date(50_000, 1, 1, 0, 0, 0, 0, time.UTC),
		}},
	}
	for _, f := range []format{{JSON: false}, {JSON: true}} {
		var out strings.Builder
		if err := f.print(console{out: &out}, newExplanationJSON("handbook", x), explained{"host", "handbook", x}.print); err != nil {
			t.Fatal(err)
		}
		if strings.ContainsFunc(out.String(), func(r rune) bool { return r != '\n' && !strconv.IsGraphic(r) }) {
			t.Errorf("a control character is in %q", out.String())
		}
		if f.JSON && !jsontext.Value(out.String()).IsValid() {
			t.Errorf("%q is not JSON", out.String())
		}
		if lines := strings.Count(out.String(), "\n"); !f.JSON && lines != 9 {
			t.Errorf("there are %d lines, want 9:\n%s", lines, out.String())
		}
	}
}

func TestTwoLongValuesAreShownWhereTheyDiffer(t *testing.T) {
	long := strings.Repeat("я", 1000)
	text := differenceText(audit.Change{Field: "Name", From: audit.ValueOf(long + "old" + long), To: audit.ValueOf(long + "new" + long)})
	if !strings.Contains(text, "яoldя") || !strings.Contains(text, "яnewя") || len([]rune(text)) > 300 {
		t.Errorf("the text is %q", text)
	}
}
