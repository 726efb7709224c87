package handbook_test

import (
	"errors"
	"hash/maphash"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

var horizon = time.Date(2025, 3, 2, 0, 0, 0, 0, time.UTC)

func TestValidateAccepts(t *testing.T) {
	for name, r := range map[string]handbook.Record{
		"a name of 4 KiB":             city(1, strings.Repeat("я", 2048)),
		"empty optional text":         {Kind: handbook.Currency, ID: 1, Name: "A", Code: new(""), Symbol: new("")},
		"a region at the horizon":     record(handbook.Region, 1, handbook.VersionAt(horizon), "A"),
		"a region of year 1":          record(handbook.Region, 1, 0, "A"),
		"a city with a large version": city(maxTicks, "A"),
	} {
		if err := r.Validate(horizon); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestValidateNamesTheField(t *testing.T) {
	for name, c := range map[string]struct {
		record handbook.Record
		code   event.Code
		field  string
	}{
		"id 0":                {record(handbook.City, 0, 1, "A"), event.CodeInvalidField, "Id"},
		"a negative id":       {record(handbook.City, -1, 1, "A"), event.CodeInvalidField, "Id"},
		"an empty name":       {city(1, ""), event.CodeInvalidField, "Name"},
		"a blank name":        {city(1, " \t\u00a0"), event.CodeInvalidField, "Name"},
		"NUL in a name":       {city(1, "A\x00B"), event.CodeInvalidField, "Name"},
		"a name of NUL":       {city(1, "\x00"), event.CodeInvalidField, "Name"},
		"a name over 4 KiB":   {city(1, strings.Repeat("я", 2048)+"a"), event.CodeTooLarge, "Name"},
		"NUL in a short name": {handbook.Record{Kind: handbook.Country, ID: 1, Name: "A", ShortName: new("\x00")}, event.CodeInvalidField, "ShortName"},
		"NUL in a code":       {handbook.Record{Kind: handbook.Currency, ID: 1, Name: "A", Code: new("\x00")}, event.CodeInvalidField, "Code"},
		"a symbol not UTF-8":  {handbook.Record{Kind: handbook.Currency, ID: 1, Name: "A", Symbol: new("\xff")}, event.CodeInvalidField, "Symbol"},
		"a tick too late":     {record(handbook.Region, 1, handbook.VersionAt(horizon)+1, "A"), event.CodeInvalidField, "LastEventAt"},
		"year 9999":           {record(handbook.Region, 1, maxTicks, "A"), event.CodeInvalidField, "LastEventAt"},
	} {
		err := c.record.Validate(horizon)
		if d, ok := errors.AsType[*event.Defect](err); !ok || d.Code != c.code || !strings.HasPrefix(d.Reason, c.field+" ") {
			t.Errorf("%s: got %v, want %s about %s", name, err, c.code, c.field)
		}
	}
}

func TestParentsAreTheReferencesThatAreSet(t *testing.T) {
	r := handbook.Record{CountryID: new(int64(1)), RegionID: new(int64(2))}
	equal(t, "a city's", r.Parents(), []handbook.Key{{Kind: handbook.Country, ID: 1}, {Kind: handbook.Region, ID: 2}})
	r = handbook.Record{DefaultCurrencyID: new(int64(3)), DefaultLanguageID: new(int64(4))}
	equal(t, "a country's", r.Parents(), []handbook.Key{{Kind: handbook.Currency, ID: 3}})
	equal(t, "an orphan's", handbook.Record{}.Parents(), nil)
}

func TestKindsAreInLockOrder(t *testing.T) {
	var names []string
	for _, kind := range append(handbook.Kinds(), 9) {
		names = append(names, kind.String())
	}
	equal(t, "kinds", names, []string{"country", "region", "city", "currency", "kind 9"})
}

func TestEveryFieldButTheKeyAndTheVersionIsInTheDigest(t *testing.T) {
	seed := maphash.MakeSeed()
	seen := map[uint64]string{new(handbook.Record).Digest(seed): "nothing"}
	for field := range reflect.TypeFor[handbook.Record]().Fields() {
		var r handbook.Record
		switch value := reflect.ValueOf(&r).Elem().FieldByIndex(field.Index); value.Kind() {
		case reflect.Pointer:
			value.Set(reflect.New(field.Type.Elem()))
		case reflect.String:
			value.SetString("A")
		case reflect.Bool:
			value.SetBool(true)
		default:
			if !slices.Contains([]string{"Kind", "ID", "Version"}, field.Name) {
				t.Errorf("%s is not tried", field.Name)
			}
			continue
		}
		if other, taken := seen[r.Digest(seed)]; taken {
			t.Errorf("setting %s and setting %s give one digest", field.Name, other)
		}
		seen[r.Digest(seed)] = field.Name
	}
}
