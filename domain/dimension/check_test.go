package dimension_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

var horizon = time.Date(2025, 3, 2, 0, 0, 0, 0, time.UTC)

type change = func(*dimension.Developer)

func at(t time.Time) change { return func(d *dimension.Developer) { d.UpsertedAt = t } }

func inYear(year int) change { return at(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)) }

func check(edit change) error {
	d := row(1, 0, 1)
	edit(&d)
	return dimension.Check(&d, horizon)
}

func TestCheckAccepts(t *testing.T) {
	for name, edit := range map[string]change{
		"the start of 1970":   inYear(1970),
		"the horizon":         at(horizon),
		"an unknown status":   func(d *dimension.Developer) { d.Status = "Suspended" },
		"an empty legal name": func(d *dimension.Developer) { d.LegalName = new("") },
	} {
		if err := check(edit); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCheckNamesTheField(t *testing.T) {
	for name, c := range map[string]struct {
		edit  change
		field string
	}{
		"the empty GUID":      {func(d *dimension.Developer) { d.ID = dimension.Key{} }, "Id"},
		"a blank name":        {func(d *dimension.Developer) { d.Name = " " }, "Name"},
		"NUL in a legal name": {func(d *dimension.Developer) { d.LegalName = new("\x00") }, "LegalName"},
		"NUL in a status":     {func(d *dimension.Developer) { d.Status = "\x00" }, "Status"},
		"year 1":              {inYear(1), "CreatedAt"},
		"just before 1970":    {at(time.Unix(0, -1)), "CreatedAt"},
		"just past horizon":   {at(horizon.Add(1)), "CreatedAt"},
		"year 2200":           {inYear(2200), "CreatedAt"},
		"year 9999":           {inYear(9999), "CreatedAt"},
	} {
		err := check(c.edit)
		if d, ok := errors.AsType[*event.Defect](err); !ok || d.Code != event.CodeInvalidField || !strings.HasPrefix(d.Reason, c.field+" ") {
			t.Errorf("%s: got %v, want an invalid %s", name, err, c.field)
		}
	}
}

type plainRow struct{}

func (plainRow) Key() dimension.Key     { return dimension.Key{1} }
func (plainRow) Stamp() dimension.Stamp { return dimension.Stamp{UpsertedAt: horizon} }

type strictRow struct{ plainRow }

func (*strictRow) Validate() error { return errors.ErrUnsupported }

func TestARowsOwnRulesAreOptional(t *testing.T) {
	if err := dimension.Check(&plainRow{}, horizon); err != nil {
		t.Errorf("without Validate: %v", err)
	}
	if err := dimension.Check(&strictRow{}, horizon); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("with Validate on a pointer: %v", err)
	}
}
