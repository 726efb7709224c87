package porttest

import (
	"context"
	"fmt"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// PlacesFixture is an empty replica, and the reader of its places.
type PlacesFixture struct {
	Store  ports.ReplicaStore
	Places ports.Places
}

// Places checks a ports.Places.
func Places(t *testing.T, open func(t *testing.T) PlacesFixture) {
	t.Helper()
	run(t, open, []rule[PlacesFixture]{
		{"a page has the whole records of one parent", placesOfOneParent},
		{"a name is found as people type it", placesAsTyped},
		{"pages give each record once while others change", placesInStablePages},
	})
}

func cityIn(regionID, id int64, name string) handbook.Record {
	return handbook.Record{Kind: handbook.City, ID: id, Version: 1, Name: name, CountryID: new(int64(1)), RegionID: &regionID}
}

func (f PlacesFixture) cities(ctx context.Context, t *testing.T, search handbook.Search) handbook.Page {
	t.Helper()
	page, err := f.Places.Cities(ctx, 16, search)
	must(t, "Cities", err)
	return page
}

func idsOf(records []handbook.Record) []int64 {
	ids := make([]int64, len(records))
	for i, record := range records {
		ids[i] = record.ID
	}
	return ids
}

func placesOfOneParent(ctx context.Context, t *testing.T, f PlacesFixture) {
	region := handbook.Record{Kind: handbook.Region, ID: 16, Version: 1, Name: "Tatarstan", CountryID: new(int64(1))}
	abroad := handbook.Record{Kind: handbook.Region, ID: 17, Version: 1, Name: "Tavush", CountryID: new(int64(16))}
	kazan := cityIn(16, 1, "Kazan")
	archived := cityIn(16, 2, "Bolgar")
	archived.Archived = true
	insert(ctx, t, f.Store, region, abroad, kazan, archived, cityIn(17, 3, "Dilijan"), city(4, 1, "In no region"))

	regions, err := f.Places.Regions(ctx, 1, handbook.Search{})
	must(t, "Regions", err)
	equal(t, "Regions", handbook.Page{Records: []handbook.Record{region}}, regions)
	equal(t, "Cities", handbook.Page{Records: []handbook.Record{kazan}}, f.cities(ctx, t, handbook.Search{}))
	equal(t, "Cities with the archived", []handbook.Record{archived, kazan}, f.cities(ctx, t, handbook.Search{WithArchived: true}).Records)

	unknown, err := f.Places.Cities(ctx, 0, handbook.Search{})
	must(t, "Cities", err)
	equal(t, "Cities of an unknown region", handbook.Page{}, unknown)
	_, err = f.Places.Cities(ctx, 16, handbook.Search{After: "page 2"})
	wantError(t, "Cities after no page", err, handbook.ErrInvalidSearch)
}

func placesAsTyped(ctx context.Context, t *testing.T, f PlacesFixture) {
	insert(ctx, t, f.Store,
		cityIn(16, 1, "Казань"), cityIn(16, 2, "кАЗАКОВО"), cityIn(16, 3, "Орёл"), cityIn(16, 4, "İzmir"),
		cityIn(16, 5, "100% Park"), cityIn(16, 6, "100 Parks"), cityIn(16, 7, "_Test"), cityIn(16, 8, awkwardText))
	for typed, want := range map[string][]int64{
		"каз": {2, 1}, "КАЗАН": {1}, "казань": {1}, "азань": nil, "орел": {3}, "izm": {4},
		"100%": {5}, "%": nil, "_": {7}, `\`: nil, awkwardText: {8}, "\x00": nil, "\xff": nil,
	} {
		equal(t, fmt.Sprintf("the cities that start with %q", typed), want, idsOf(f.cities(ctx, t, handbook.Search{Prefix: typed}).Records))
	}
}

func placesInStablePages(ctx context.Context, t *testing.T, f PlacesFixture) {
	insert(ctx, t, f.Store,
		cityIn(16, 1, "Яр"), cityIn(16, 2, "Ивановка"), cityIn(16, 3, "ИВАНОВКА"), cityIn(16, 4, "Ивановка"), cityIn(16, 5, "Ёлкино"))
	page := f.cities(ctx, t, handbook.Search{Limit: 2})
	equal(t, "the first page", []int64{5, 2}, idsOf(page.Records))

	insert(ctx, t, f.Store, cityIn(16, 6, "Арск"), cityIn(16, 7, "Мензелинск"))
	must(t, "move the page's last city", overwrite(ctx, f.Store, cityIn(17, 2, "Ивановка")))
	page = f.cities(ctx, t, handbook.Search{Limit: 2, After: page.Next})
	equal(t, "the second page", []int64{3, 4}, idsOf(page.Records))
	page = f.cities(ctx, t, handbook.Search{Limit: 2, After: page.Next})
	equal(t, "the last page", []int64{7, 1}, idsOf(page.Records))
	equal(t, "the last page's Next", "", page.Next)
}
