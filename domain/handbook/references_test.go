package handbook_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/handbook"
)

var (
	refs  = handbook.References{CountryID: 1, RegionID: 2, CityID: 3, CurrencyID: 4}
	names = handbook.Names{Country: "Russia", Region: "Tatarstan", City: "Kazan", Currency: "Rouble"}
)

// replica returns the records of refs, with change made to that of one kind.
func replica(kind handbook.Kind, change func(*handbook.Record)) []handbook.Record {
	records := []handbook.Record{
		{Kind: handbook.Currency, ID: 4, Name: "Rouble"},
		{Kind: handbook.City, ID: 3, Name: "Kazan", CountryID: new(int64(1)), RegionID: new(int64(2))},
		{Kind: handbook.Region, ID: 2, Name: "Tatarstan", CountryID: new(int64(1))},
		{Kind: handbook.Country, ID: 1, Name: "Russia"},
	}
	change(&records[slices.IndexFunc(records, func(r handbook.Record) bool { return r.Kind == kind })])
	return records
}

func remove(r *handbook.Record)      { r.ID = 99 }
func archive(r *handbook.Record)     { r.Archived = true }
func orphan(r *handbook.Record)      { r.CountryID, r.RegionID = nil, nil }
func moveCountry(r *handbook.Record) { r.CountryID = new(int64(99)) }
func moveRegion(r *handbook.Record)  { r.RegionID = new(int64(99)) }

func TestResolveRefusesWithACode(t *testing.T) {
	for code, c := range map[string]struct {
		sentinel error
		kind     handbook.Kind
		change   func(*handbook.Record)
	}{
		"CHESSBOARD_COUNTRY_NOT_FOUND":       {handbook.ErrCountryNotFound, handbook.Country, remove},
		"CHESSBOARD_REGION_NOT_FOUND":        {handbook.ErrRegionNotFound, handbook.Region, remove},
		"CHESSBOARD_CITY_NOT_FOUND":          {handbook.ErrCityNotFound, handbook.City, remove},
		"CHESSBOARD_CURRENCY_NOT_FOUND":      {handbook.ErrCurrencyNotFound, handbook.Currency, remove},
		"CHESSBOARD_COUNTRY_ARCHIVED":        {handbook.ErrCountryArchived, handbook.Country, archive},
		"CHESSBOARD_REGION_ARCHIVED":         {handbook.ErrRegionArchived, handbook.Region, archive},
		"CHESSBOARD_CITY_ARCHIVED":           {handbook.ErrCityArchived, handbook.City, archive},
		"CHESSBOARD_CURRENCY_ARCHIVED":       {handbook.ErrCurrencyArchived, handbook.Currency, archive},
		"CHESSBOARD_CITY_REGION_MISMATCH":    {handbook.ErrCityRegionMismatch, handbook.City, moveRegion},
		"CHESSBOARD_CITY_COUNTRY_MISMATCH":   {handbook.ErrCityCountryMismatch, handbook.City, moveCountry},
		"CHESSBOARD_REGION_COUNTRY_MISMATCH": {handbook.ErrRegionCountryMismatch, handbook.Region, moveCountry},
	} {
		t.Run(code, func(t *testing.T) {
			_, err := handbook.Resolve(refs, handbook.References{}, replica(c.kind, c.change))
			got, ok := errors.AsType[*handbook.ReferenceError](err)
			if !ok || !errors.Is(err, c.sentinel) {
				t.Fatalf("got %v", err)
			}
			equal(t, "code", got.Code.Error(), code)
			equal(t, "key", got.Key, refs.Keys()[c.kind-1])
		})
	}
}

func TestAnArchivedRecordIsAllowedOnlyIfTheProjectHadIt(t *testing.T) {
	others := handbook.References{CountryID: 4, RegionID: 3, CityID: 2, CurrencyID: 1}
	for _, kind := range handbook.Kinds() {
		got, err := handbook.Resolve(refs, refs, replica(kind, archive))
		if got != names || err != nil {
			t.Errorf("its own %s: got %v, %v", kind, got, err)
		}
		if _, err := handbook.Resolve(refs, others, replica(kind, archive)); err == nil {
			t.Errorf("a move to an archived %s was allowed", kind)
		}
	}
}

func TestAPlaceWithoutAParentFitsAny(t *testing.T) {
	for _, kind := range []handbook.Kind{handbook.Region, handbook.City} {
		if got, err := handbook.Resolve(refs, handbook.References{}, replica(kind, orphan)); got != names || err != nil {
			t.Errorf("%s: got %v, %v", kind, got, err)
		}
	}
}

func TestTheCurrencyIsOptional(t *testing.T) {
	without, want := refs, names
	without.CurrencyID, want.Currency = 0, ""
	if got, err := handbook.Resolve(without, handbook.References{}, replica(handbook.Currency, archive)); got != want || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestOneReferenceIsJudgedAsResolveJudgesIt(t *testing.T) {
	for _, key := range refs.Keys() {
		for _, change := range []func(*handbook.Record){remove, archive} {
			records := replica(key.Kind, change)
			_, want := handbook.Resolve(refs, handbook.References{}, records)
			_, err := handbook.CheckReference(key, []handbook.Key{{Kind: key.Kind, ID: 99}}, records)
			if err == nil || err.Error() != want.Error() {
				t.Errorf("%s: got %v, want %v", key, err, want)
			}
		}
		if got, err := handbook.CheckReference(key, []handbook.Key{key}, replica(key.Kind, archive)); got.Key() != key || err != nil {
			t.Errorf("its own archived %s: got %v, %v", key, got, err)
		}
	}
}

func TestAReferenceWithoutAKindIsAMistakeAndHasNoCode(t *testing.T) {
	_, err := handbook.CheckReference(handbook.Key{ID: 4}, nil, nil)
	if _, coded := errors.AsType[*handbook.ReferenceError](err); err == nil || coded {
		t.Errorf("got %v", err)
	}
}
