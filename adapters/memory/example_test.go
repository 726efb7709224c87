package memory_test

import (
	"context"
	"fmt"
	"log"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// A host tests its use of pinsync with no broker and no database.
func Example() {
	ctx, stop := context.WithCancel(context.Background())
	broker, table := memory.NewBroker(), memory.NewDimension[dimension.Developer]()
	stream := app.NewDimensionIngest("developer", broker, table, jsoncodec.DecodeDeveloper, app.DimensionConfig{BatchSize: 1})
	topic := stream.Topics()[0]
	broker.CreateTopic(topic, 3)
	broker.CreateTopic(stream.DeadLetterTopic(), 1)
	stopped := make(chan error)
	go func() { stopped <- stream.Run(ctx) }()

	id := uuid.New()
	value := fmt.Appendf(nil, `{"Id": %q, "Name": "Northstone", "Status": "Draft", "Version": 1}`, id)
	if err := broker.Publish(ctx, []event.Message{{Topic: topic, Value: value}})[0]; err != nil {
		log.Fatal(err)
	}
	if err := stream.WaitCaughtUp(ctx); err != nil {
		log.Fatal(err)
	}
	fmt.Println(app.NewDeveloperReader(table).Exists(ctx, id))

	stop()
	if err := <-stopped; err != nil {
		log.Fatal(err)
	}
	// Output: true <nil>
}
