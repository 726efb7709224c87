// Package handbook holds the rules of the replica of countries, regions, cities
// and currencies: what a valid record is, which event wins, and which references
// a project may hold.
package handbook

import (
	"cmp"
	"hash/maphash"
	"strconv"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Kind is one of the four handbooks. Rows are locked in this order.
type Kind uint8

// The kinds.
const (
	Country Kind = iota + 1
	Region
	City
	Currency
)

// Kinds returns every kind, in order.
func Kinds() []Kind { return []Kind{Country, Region, City, Currency} }

// IsPlace reports whether projects show the names of this kind, as they do a region's and a city's.
func (k Kind) IsPlace() bool { return k == Region || k == City }

func (k Kind) String() string {
	switch k {
	case Country:
		return "country"
	case Region:
		return "region"
	case City:
		return "city"
	case Currency:
		return "currency"
	}
	return "kind " + strconv.Itoa(int(k))
}

// Key identifies a record.
type Key struct {
	Kind Kind
	ID   int64
}

// Compare orders keys by kind and then id.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Kind, other.Kind), cmp.Compare(k.ID, other.ID))
}

func (k Key) String() string { return k.Kind.String() + " " + strconv.FormatInt(k.ID, 10) }

// Record is the full snapshot of a country, region, city or currency. A nil
// field is cleared, or does not belong to the kind.
type Record struct {
	Kind     Kind
	ID       int64
	Name     string
	Archived bool
	// Version is the ReplicaVersion or, for a region, VersionAt(LastEventAt).
	Version int64

	ShortName         *string // country
	DefaultCurrencyID *int64  // country
	DefaultLanguageID *int64  // country
	CountryID         *int64  // region, city
	RegionID          *int64  // city
	Code              *string // currency
	Symbol            *string // currency
}

// Key identifies r.
func (r Record) Key() Key { return Key{Kind: r.Kind, ID: r.ID} }

// Digest hashes all of r but its key and its version.
func (r *Record) Digest(seed maphash.Seed) uint64 {
	type content struct {
		name     string
		archived bool
		texts    [3]nullable[string]
		ids      [4]nullable[int64]
	}
	return maphash.Comparable(seed, content{
		name:     r.Name,
		archived: r.Archived,
		texts:    [...]nullable[string]{valueOf(r.ShortName), valueOf(r.Code), valueOf(r.Symbol)},
		ids:      [...]nullable[int64]{valueOf(r.DefaultCurrencyID), valueOf(r.DefaultLanguageID), valueOf(r.CountryID), valueOf(r.RegionID)},
	})
}

// nullable is a field by its value rather than its address.
type nullable[T comparable] struct {
	value T
	set   bool
}

func valueOf[T comparable](field *T) nullable[T] {
	if field == nil {
		return nullable[T]{}
	}
	return nullable[T]{*field, true}
}

// Parents returns the keys of the records that r refers to, which need not exist (HR-4).
func (r Record) Parents() []Key {
	var parents []Key
	for kind, id := range [...]*int64{Country: r.CountryID, Region: r.RegionID, Currency: r.DefaultCurrencyID} {
		if id != nil {
			parents = append(parents, Key{Kind: Kind(kind), ID: *id})
		}
	}
	return parents
}

// Validate returns an *event.Defect if r may not enter the replica. For the
// horizon, see event.Horizon.
func (r Record) Validate(horizon time.Time) error {
	if r.ID <= 0 {
		return event.Defectf(event.CodeInvalidField, "Id %d is not positive", r.ID)
	}
	if r.Kind == Region {
		if err := event.CheckHorizon("LastEventAt", r.LastEventAt(), horizon); err != nil {
			return err
		}
	}
	return cmp.Or(
		event.CheckName(r.Name),
		event.CheckText("ShortName", r.ShortName),
		event.CheckText("Code", r.Code),
		event.CheckText("Symbol", r.Symbol),
	)
}
