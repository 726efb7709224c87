package handbook_test

import (
	"errors"
	"fmt"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func ExampleInbox_Plan() {
	stored := []handbook.Head{{Key: handbook.Key{Kind: handbook.City, ID: 7}, Version: 1, Name: "Gorky"}}
	renamed := handbook.Event{
		Record: &handbook.Record{Kind: handbook.City, ID: 7, Version: 3, Name: "Nizhny Novgorod"},
		Mark:   handbook.MarkOf(handbook.City, "rename-1"),
	}
	late := handbook.Event{Record: &handbook.Record{Kind: handbook.City, ID: 7, Version: 2, Name: "Gorky"}}

	plan := handbook.Inbox{}.Plan([]handbook.Event{renamed, renamed, late}, stored, handbook.Newer)

	var tally event.Tally
	for _, outcome := range plan.Outcomes {
		tally.Add(outcome)
	}
	fmt.Printf("%+v\n", tally)
	fmt.Println(plan.Renames[0].Key, "is now", plan.Renames[0].Name)
	// Output:
	// {Applied:1 Duplicate:1 Stale:1 Tombstones:0 Dead:0}
	// city 7 is now Nizhny Novgorod
}

func ExampleResolve() {
	records := []handbook.Record{
		{Kind: handbook.Country, ID: 1, Name: "Russia"},
		{Kind: handbook.Region, ID: 16, Name: "Tatarstan"},
		{Kind: handbook.Region, ID: 63, Name: "Samara Oblast"},
		{Kind: handbook.City, ID: 7, Name: "Kazan", RegionID: new(int64(16))},
	}
	saved := handbook.References{CountryID: 1, RegionID: 16, CityID: 7}
	names, err := handbook.Resolve(saved, handbook.References{}, records)
	fmt.Println(names.Region, names.City, err)

	_, err = handbook.Resolve(handbook.References{CountryID: 1, RegionID: 63, CityID: 7}, saved, records)
	fmt.Println(err, errors.Is(err, handbook.ErrCityRegionMismatch))
	// Output:
	// Tatarstan Kazan <nil>
	// CHESSBOARD_CITY_REGION_MISMATCH: city 7 true
}
