package app_test

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

func ExampleNewRelay() {
	broker, store := newBroker(), newReplica()
	relay := app.NewRelay(broker, store, app.RelayConfig{})
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- relay.Run(ctx) }()

	// The project and its event commit together; the relay does the rest.
	check(store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
		_, err := app.SaveProject(ctx, tx, project.Project{
			ID: uuid.New(), DeveloperID: uuid.New(), Name: "Riverside",
			References: handbook.References{CountryID: 1, RegionID: 16, CityID: 7},
		}, event.Trace{})
		return err
	}))

	consumer, err := broker.Subscribe(ctx, ports.Subscription{Group: "search", Topics: []string{relay.Topic()}})
	check(err)
	deliveries, err := consumer.Poll(ctx, 1)
	check(err)
	m := deliveries[0].Messages[0]
	fmt.Printf("%s: %s version %s\n", m.Topic, m.Header("AggregateType"), m.Header("Version"))

	check(consumer.Close(ctx))
	stop()
	check(<-stopped)
	// Output: pin.chessboard.project-upserted.v1: Project version 1
}
