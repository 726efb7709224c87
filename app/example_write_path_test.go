package app_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// site is a row of a host's own project table.
type site struct {
	project.Placement
	Title string
}

// A test saves a host's own row with no server. In production the transaction is the
// host's, joined by the PostgreSQL store.
func ExampleNewWritePath() {
	ctx := context.Background()
	sites := memory.NewMappedProjects(memory.ProjectSpec[site]{
		Placement: func(s site) project.Placement { return s.Placement },
		Refresh:   func(s *site, to project.Placement) { s.Placement = to },
		Payload:   func(s site) ([]byte, error) { return fmt.Appendf(nil, "%s in %s", s.Title, s.CityName), nil },
	})
	store := memory.NewStore(sites.In)
	check(store.Put(ctx,
		handbook.Record{Kind: handbook.Country, ID: 1, Name: "Russia"},
		handbook.Record{Kind: handbook.Region, ID: 16, Name: "Tatarstan"},
		handbook.Record{Kind: handbook.City, ID: 7, Name: "Kazan"},
	))

	for _, cityID := range []int64{7, 8} {
		refs := handbook.References{CountryID: 1, RegionID: 16, CityID: cityID}
		err := store.RunInTx(ctx, func(ctx context.Context, tx *memory.Tx) error {
			path := app.NewWritePath(tx)
			names, err := path.Resolve(ctx, refs, handbook.References{})
			if err != nil {
				return err
			}
			row := site{project.Placement{ID: uuid.New(), Version: 1, CityID: cityID, CityName: names.City}, "Riverside"}
			sites.Put(tx, row)
			return path.Publish(ctx, row.ID, event.Trace{})
		})
		if refused, ok := errors.AsType[*handbook.ReferenceError](err); ok {
			fmt.Println(refused.Code, "for", refused.Key)
		}
	}
	for _, upserted := range store.Waiting() {
		fmt.Printf("version %d: %s\n", upserted.Version, upserted.Payload)
	}
	// Output:
	// CHESSBOARD_CITY_NOT_FOUND for city 8
	// version 1: Riverside in Kazan
}

func ExampleNewWritePath_oneReference() {
	check(newReplica().RunInTx(context.Background(), func(ctx context.Context, tx *memory.Tx) error {
		path := app.NewWritePath(tx)
		// A price that was in currency 643 is being changed to 840.
		had := handbook.Key{Kind: handbook.Currency, ID: 643}
		currency, err := path.CheckReference(ctx, handbook.Key{Kind: handbook.Currency, ID: 840}, had)
		fmt.Printf("%q, %v\n", currency.Name, err)
		return nil
	}))
	// Output: "", CHESSBOARD_CURRENCY_NOT_FOUND: currency 840
}

func ExampleSaveProject() {
	store := newReplica()
	draft := project.Project{
		ID: uuid.New(), DeveloperID: uuid.New(), Name: "Riverside",
		References: handbook.References{CountryID: 1, RegionID: 16, CityID: 7},
	}

	var saved project.Project
	check(store.Atomically(context.Background(), func(ctx context.Context, tx ports.Tx) (err error) {
		saved, err = app.SaveProject(ctx, tx, draft, event.Trace{})
		return err
	}))
	fmt.Printf("%s in %s, %s: version %d\n", saved.Name, saved.CityName, saved.RegionName, saved.Version)
	// Output: Riverside in Kazan, Tatarstan: version 1
}

// A form's drop-down reads the store, of PostgreSQL or in memory.
func Example_places() {
	ctx := context.Background()
	var store ports.Places = newReplica()
	page, err := store.Cities(ctx, 16, handbook.Search{Prefix: "kaz", Limit: 20})
	check(err)
	for _, city := range page.Records {
		fmt.Println(city.ID, city.Name)
	}
	// Output: 7 Kazan
}
