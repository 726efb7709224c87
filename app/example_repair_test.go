package app_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

func ExampleStream_Verify() {
	ctx, broker, store := context.Background(), newBroker(), memory.NewStore(nil)
	publish(broker, "pin.handbook.cities.v1", `{"Id": 7, "Name": "Kazan", "ReplicaVersion": 1}`)
	stream := app.NewHandbookSync(broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{})
	catchUp(stream)

	// Someone edits the replica by hand.
	check(store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
		return tx.Write(ctx, nil, []handbook.Record{{Kind: handbook.City, ID: 7, Name: "Kazzan", Version: 1}}, handbook.NotOlder)
	}))

	report, err := stream.Verify(ctx, nil)
	check(err)
	fmt.Println("drift:", report.Drift(), report.Findings[audit.Different].Examples)

	report, err = stream.Rebuild(ctx, nil)
	check(err)
	fmt.Println("repaired:", report.RepairedRows)

	report, err = stream.Verify(ctx, nil)
	check(err)
	fmt.Println("drift:", report.Drift())
	// Output:
	// drift: 1 [city 7]
	// repaired: 1
	// drift: 0
}

func ExampleStream_Replay() {
	ctx, broker, store := context.Background(), newBroker(), memory.NewStore(nil)
	publish(broker, "pin.handbook.cities.v1", `{"Id": 7, "Name": "Kazan", "ReplicaVersion": 1}`)
	publish(broker, "pin.handbook.cities.v1", `{"Id": 8, "Name": " ", "ReplicaVersion": 1}`)

	// A release with a broken decoder makes dead letters of both.
	broken := func(handbook.Kind, event.Message) (handbook.Record, event.Metadata, error) {
		return handbook.Record{}, event.Metadata{}, errors.New("unknown envelope")
	}
	catchUp(app.NewHandbookSync(broker, store, broken, app.HandbookConfig{}))

	// The next release replays them.
	stream := app.NewHandbookSync(broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{})
	report, err := stream.Replay(ctx, app.ReplayOptions{})
	check(err)
	fmt.Println("applied:", report.Applied)
	fmt.Println("still dead:", report.StillDead)
	// Output:
	// applied: 1
	// still dead: [pin.handbook.cities.v1:0:1: INVALID_FIELD: Name is blank]
}
