package app_test

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func ExampleNewHandbookSync() {
	broker, store := newBroker(), memory.NewStore(nil)
	publish(broker, "pin.handbook.cities.v1", `{"Id": 7, "Name": "Astana", "ReplicaVersion": 2}`)
	publish(broker, "pin.handbook.cities.v1", `{"Id": 7, "Name": "Nur-Sultan", "ReplicaVersion": 1}`) // late

	stream := app.NewHandbookSync(broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{})
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- stream.Run(ctx) }()

	// Wait before taking requests, or a city that has yet to arrive is refused.
	check(stream.WaitCaughtUp(ctx))
	cities, err := store.Records(ctx, handbook.City, 7)
	check(err)
	fmt.Println(cities[0].Name, "at version", cities[0].Version)

	stop()
	check(<-stopped)
	// Output: Astana at version 2
}
