package app_test

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// A whole service: it keeps the handbook and the developers, offers a city, saves a project and
// publishes it. A real one takes its broker and stores from packages kafka, postgres and clickhouse.
func Example() {
	broker := memory.NewBroker()
	broker.CreateTopicsOnUse()
	store := memory.NewStore(memory.NewProjects(jsoncodec.EncodeProject).In)
	developers := memory.NewDimension[dimension.Developer]()
	for topic, value := range map[string]string{
		"pin.handbook.countries.v1": `{"Id": 1, "Name": "Russia", "ReplicaVersion": 1}`,
		"pin.handbook.regions.v1":   `{"Id": 16, "Name": "Tatarstan", "CountryId": 1, "LastEventAt": "2024-01-01T00:00:00Z"}`,
		"pin.handbook.cities.v1":    `{"Id": 7, "Name": "Kazan", "RegionId": 16, "ReplicaVersion": 1}`,
	} {
		check(broker.Publish(context.Background(), []event.Message{{Topic: topic, Value: []byte(value)}})[0])
	}

	relay := app.NewRelay(broker, store, app.RelayConfig{})
	service, err := app.NewService(app.ServiceConfig{},
		app.NewHandbookSync(broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{}),
		app.NewDimensionIngest("developer", broker, developers, jsoncodec.DecodeDeveloper, app.DimensionConfig{}),
		relay,
	)
	check(err)
	ctx, stop := context.WithCancel(context.Background())
	check(service.Migrate(ctx))
	stopped := make(chan error)
	go func() { stopped <- service.Run(ctx) }()
	check(service.WaitReady(ctx))

	// A form offers the region's cities, and the choice is saved.
	page, err := store.Cities(ctx, 16, handbook.Search{Prefix: "Ka"})
	check(err)
	draft := project.Project{
		ID: uuid.New(), DeveloperID: uuid.New(), Name: "Riverside",
		References: handbook.References{CountryID: 1, RegionID: 16, CityID: page.Records[0].ID},
	}
	check(store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
		saved, err := app.SaveProject(ctx, tx, draft, event.Trace{})
		fmt.Println(saved.Name, "is in", saved.CityName)
		return err
	}))
	for len(broker.Messages(relay.Topic())) == 0 {
		time.Sleep(time.Millisecond)
	}
	fmt.Println("published to", relay.Topic())

	stop()
	check(<-stopped)
	// Output:
	// Riverside is in Kazan
	// published to pin.chessboard.project-upserted.v1
}
