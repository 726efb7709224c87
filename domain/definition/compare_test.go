package definition_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/definition"
)

type keys = definition.Definition

func stored(section string, d keys) definition.Records {
	return definition.Records{{Section: section, Revision: 1, Definition: d}}
}

func TestCompareNamesEachKeyWithBothValues(t *testing.T) {
	records := stored(definition.Handbook, keys{"group": "a", "fields.city.Name": "Title", "dlq_topic": "dlq"})
	own := definition.Section{Name: definition.Handbook, Definition: keys{"group": "b", "time_zone": "UTC", "dlq_topic": "dlq"}}
	want := `the copy has another definition: handbook.fields.city.Name is "Title" in the store and not set here; ` +
		`handbook.group is "a" in the store and "b" here; handbook.time_zone is not set in the store and "UTC" here`
	if err := records.Check([]definition.Section{own}); fmt.Sprint(err) != want {
		t.Errorf("got  %v\nwant %s", err, want)
	}
}

func TestNothingDiffersFromWhatIsNotRecorded(t *testing.T) {
	own := []definition.Section{{Name: definition.Handbook, Definition: keys{"group": "a"}}}
	for name, records := range map[string]definition.Records{
		"no record":       nil,
		"only a claim":    stored(definition.Handbook, nil),
		"another section": stored(definition.Outbox, keys{"topic": "t"}),
		"the same":        stored(definition.Handbook, keys{"group": "a"}),
	} {
		if err := records.Check(own); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestATableBelongsToOneDimension(t *testing.T) {
	records := stored("dimensions.building", keys{definition.TableKey: "dim_building"})
	got := records.Compare([]definition.Section{{Name: "dimensions.house", Definition: keys{definition.TableKey: "dim_building"}}})
	if want := []definition.Difference{{Key: "dimensions.building.table", Stored: "dim_building"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if err := records.Check([]definition.Section{{Name: "dimensions.house", Definition: keys{definition.TableKey: "dim_house"}}}); err != nil {
		t.Error(err)
	}
}

func TestOneProgramsCodeIsNotAnothers(t *testing.T) {
	coded := keys{definition.DecoderKey: definition.GoCode, "group": "a"}
	records := stored(definition.Handbook, coded.Of("billing"))
	for name, c := range map[string]struct {
		own              keys
		differs, mayLook bool
	}{
		"the same program":          {coded.Of("billing"), false, false},
		"another program":           {coded.Of("shop"), true, true},
		"the binary":                {keys{definition.DecoderKey: "json", "group": "a"}, true, true},
		"the binary in a new group": {keys{definition.DecoderKey: "json", "group": "b"}, true, false},
	} {
		mismatch, differs := errors.AsType[*definition.Mismatch](records.Check([]definition.Section{{Name: definition.Handbook, Definition: c.own}}))
		if differs != c.differs || differs && mismatch.OnlyGoCode() != c.mayLook {
			t.Errorf("%s: got %v, want it to differ %t and to differ only in code %t", name, mismatch, c.differs, c.mayLook)
		}
	}
}

func TestOnlyNoneAcceptsAColumnsDefault(t *testing.T) {
	d := keys{"fields.DeveloperId": definition.None, "fields.Name": "Title"}
	if got := d.Unaccepted([]string{"Name", "DeveloperId", "Floors"}); !slices.Equal(got, []string{"Name", "Floors"}) {
		t.Errorf("got %q", got)
	}
}

func TestARefusalIsFoundWithinAnotherError(t *testing.T) {
	for _, refusal := range []error{
		&definition.Mismatch{}, &definition.GroupRefusal{Reason: definition.ErrOtherCopy}, &definition.UnfilledColumns{Columns: []string{"A"}},
	} {
		if !definition.IsRefusal(fmt.Errorf("run: %w", refusal)) {
			t.Errorf("%T is no refusal", refusal)
		}
	}
	if definition.IsRefusal(errors.New("connection refused")) {
		t.Error("an outage is a refusal")
	}
}

func TestAnotherTableOrFieldNeedsItsColumnsCheckedAgain(t *testing.T) {
	before := keys{definition.TableKey: "dim_a", "fields.owner": "$.parent", definition.GroupKey: "a"}
	for key, stillChecked := range map[string]bool{definition.GroupKey: true, definition.TableKey: false, "fields.owner": false} {
		record := definition.Record{Definition: before, ColumnsChecked: true}
		record.Redefine(definition.Merge(before, keys{key: "other"}))
		if record.ColumnsChecked != stillChecked || record.Definition[key] != "other" {
			t.Errorf("after a change of %s the record is %+v", key, record)
		}
	}
}
