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
)

func ExampleNewDimensionIngest() {
	const id = "0b7e4f0c-5d2a-4c3e-9a61-2f8d1c6b7a90"
	broker, table := newBroker(), memory.NewDimension[dimension.Developer]()
	publish(broker, "pin.chessboard.developer-upserted.v1",
		`{"Id": "`+id+`", "Name": "Northstone", "Status": "Published", "Version": 3}`)

	stream := app.NewDimensionIngest("developer", broker, table, jsoncodec.DecodeDeveloper,
		app.DimensionConfig{FlushAfter: 10 * time.Millisecond}) // with ClickHouse, keep the default
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- stream.Run(ctx) }()

	check(stream.WaitCaughtUp(ctx))
	rows, err := table.Latest(ctx, uuid.MustParse(id))
	check(err)
	fmt.Println(rows[0].Name, rows[0].Status, rows[0].SourceVersion)

	stop()
	check(<-stopped)
	// Output: Northstone Published 3
}

func ExampleNewDeveloperIngest() {
	broker, table := newBroker(), memory.NewDimension[dimension.Developer]()

	codec, err := jsoncodec.NewDeveloperCodec(jsoncodec.Format{}, jsoncodec.Mapping{})
	check(err)
	stream := app.NewDeveloperIngest(broker, table, codec.Decoder, app.DimensionConfig{Format: codec.Definition()})

	fmt.Println(stream.Name(), stream.Topics())
	// Output: developer [pin.chessboard.developer-upserted.v1]
}

func ExampleDeveloperReader_Labels() {
	ctx, table := context.Background(), memory.NewDimension[dimension.Developer]()
	ids := []uuid.UUID{uuid.New(), uuid.New(), uuid.New()}
	check(table.Insert(ctx, []dimension.Developer{
		{ID: ids[0], Name: "Northstone", Status: dimension.Published},
		{ID: ids[1], Name: "Brickwell", Status: "Suspended"}, // an unknown status reads as Hidden
	}))

	labels, err := app.NewDeveloperReader(table).Labels(ctx, ids...)
	check(err)
	for _, id := range ids {
		if label, ok := labels[id]; ok {
			fmt.Println(label.Name, label.Status)
		} else {
			fmt.Println("no such developer")
		}
	}
	// Output:
	// Northstone Published
	// Brickwell Hidden
	// no such developer
}
