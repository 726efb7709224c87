package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/domain/audit"
)

// A table cuts texts to these lengths. JSON has them whole.
const (
	maxIDRunes     = 40
	maxValueRunes  = 120
	maxReasonRunes = 300
)

const ellipsis = "…"

func clip(text string, runes int) string {
	if clipped := fmt.Sprintf("%.*s", runes, text); len(clipped) < len(text) {
		return clipped + ellipsis
	}
	return text
}

func valueText(v audit.Value) string { return cmp.Or(clip(string(v), maxValueRunes), "DEFAULT") }

func versionText(v audit.Value) string { return cmp.Or(strings.Trim(string(v), `"`), "-") }

// contrast returns a change's two values. Long ones begin shortly before they differ, or they could look alike.
func contrast(c audit.Change) (from, to string) {
	const lead = 20
	a, b := []rune(c.From), []rune(c.To)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if max(len(a), len(b)) <= maxValueRunes || same <= lead {
		return valueText(c.From), valueText(c.To)
	}
	return ellipsis + clip(string(a[same-lead:]), maxValueRunes), ellipsis + clip(string(b[same-lead:]), maxValueRunes)
}

// differenceText words a change that leads from a row to what it should hold.
func differenceText(c audit.Change) string {
	stored, expected := contrast(c)
	return fmt.Sprintf("%s is %s, and should be %s", c.Field, stored, expected)
}

type differenceJSON struct {
	Field    string         `json:"field"`
	Stored   jsontext.Value `json:"stored,omitzero"`
	Expected jsontext.Value `json:"expected,omitzero"`
}

func newDifferencesJSON(changes []audit.Change) []differenceJSON {
	var differences []differenceJSON
	for _, c := range changes {
		differences = append(differences, differenceJSON{c.Field, valueJSON(c.From), valueJSON(c.To)})
	}
	return differences
}

// valueJSON returns nil for no value.
func valueJSON(v audit.Value) jsontext.Value {
	if v == "" {
		return nil
	}
	return jsontext.Value(v)
}
