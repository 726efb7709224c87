package app_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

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

func ExampleResolve() {
	store := newReplica()
	for _, cityID := range []int64{7, 8} {
		refs := handbook.References{CountryID: 1, RegionID: 16, CityID: cityID}
		err := store.Atomically(context.Background(), func(ctx context.Context, tx ports.Tx) error {
			names, err := app.Resolve(ctx, tx, refs, handbook.References{})
			if err != nil {
				return err
			}
			fmt.Println("saving in", names.City) // write your own row here, in the same transaction
			return nil
		})
		if refused, ok := errors.AsType[*handbook.ReferenceError](err); ok {
			fmt.Println(refused.Code, "for", refused.Key)
		}
	}
	// Output:
	// saving in Kazan
	// CHESSBOARD_CITY_NOT_FOUND for city 8
}

func ExampleCheckReference() {
	check(newReplica().Atomically(context.Background(), func(ctx context.Context, tx ports.Tx) error {
		city, err := app.CheckReference(ctx, tx, handbook.Key{Kind: handbook.City, ID: 7})
		fmt.Println(city.Name, err)

		// A price that was in currency 643 is being changed to 840.
		had := handbook.Key{Kind: handbook.Currency, ID: 643}
		_, err = app.CheckReference(ctx, tx, handbook.Key{Kind: handbook.Currency, ID: 840}, had)
		fmt.Println(err)
		return nil
	}))
	// Output:
	// Kazan <nil>
	// CHESSBOARD_CURRENCY_NOT_FOUND: currency 840
}
