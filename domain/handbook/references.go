package handbook

import (
	"fmt"
	"slices"
)

// References are the handbook records that a project points at.
type References struct {
	CountryID int64
	RegionID  int64
	CityID    int64
	// CurrencyID is 0 for none.
	CurrencyID int64
}

// Keys returns the keys of the references, in order.
func (r References) Keys() []Key {
	keys := []Key{{Country, r.CountryID}, {Region, r.RegionID}, {City, r.CityID}}
	if r.CurrencyID != 0 {
		keys = append(keys, Key{Currency, r.CurrencyID})
	}
	return keys
}

// Names are the current names of a project's References.
type Names struct {
	Country, Region, City, Currency string
}

// CheckReference returns the record of key from among records, or a *ReferenceError.
// An archived record is allowed if it is among had, the references that the entity
// held before.
func CheckReference(key Key, had []Key, records []Record) (Record, error) {
	if !slices.Contains(Kinds(), key.Kind) {
		return Record{}, fmt.Errorf("reference %d is to %s, which is no handbook", key.ID, key.Kind)
	}
	i := slices.IndexFunc(records, func(r Record) bool { return r.Key() == key })
	if i < 0 {
		return Record{}, &ReferenceError{Code: notFound(key.Kind), Key: key}
	}
	if records[i].Archived && !slices.Contains(had, key) {
		return Record{}, &ReferenceError{Code: archived(key.Kind), Key: key}
	}
	return records[i], nil
}

// Resolve checks each of refs as CheckReference does, and then that they fit
// together. It returns their names, or a *ReferenceError. A region or city that
// names no parent fits any.
func Resolve(refs, had References, records []Record) (Names, error) {
	found := make(map[Kind]Record, len(records))
	for _, key := range refs.Keys() {
		record, err := CheckReference(key, had.Keys(), records)
		if err != nil {
			return Names{}, err
		}
		found[key.Kind] = record
	}

	region, city := found[Region], found[City]
	switch {
	case contradicts(city.RegionID, refs.RegionID):
		return Names{}, &ReferenceError{Code: ErrCityRegionMismatch, Key: city.Key()}
	case contradicts(city.CountryID, refs.CountryID):
		return Names{}, &ReferenceError{Code: ErrCityCountryMismatch, Key: city.Key()}
	case contradicts(region.CountryID, refs.CountryID):
		return Names{}, &ReferenceError{Code: ErrRegionCountryMismatch, Key: region.Key()}
	}
	return Names{Country: found[Country].Name, Region: region.Name, City: city.Name, Currency: found[Currency].Name}, nil
}

func contradicts(parent *int64, claimed int64) bool { return parent != nil && *parent != claimed }
