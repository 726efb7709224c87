package app_test

import (
	"context"
	"sync"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// The examples share these helpers. A real host passes the Kafka and PostgreSQL
// adapters where they pass those of package memory.

// newBroker returns a broker with the default topics.
func newBroker() *memory.Broker {
	broker := memory.NewBroker()
	for _, topic := range []string{
		"pin.handbook.countries.v1", "pin.handbook.regions.v1", "pin.handbook.cities.v1",
		"pin.handbook.currencies.v1", "pin.chessboard.handbook-sync-dlq.v1",
		"pin.chessboard.developer-upserted.v1", "pin.dev-stats.dim-developer-dlq.v1",
		"pin.chessboard.project-upserted.v1",
	} {
		broker.CreateTopic(topic, 1)
	}
	return broker
}

// publish plays the producer.
func publish(broker ports.Publisher, topic, value string) {
	check(broker.Publish(context.Background(), []event.Message{{Topic: topic, Value: []byte(value)}})[0])
}

// newReplica returns a store that holds country 1, its region 16 and that
// region's city 7, Kazan.
func newReplica() *memory.Store {
	store := memory.NewStore(memory.NewProjects(jsoncodec.EncodeProject).In)
	check(store.Atomically(context.Background(), func(ctx context.Context, tx ports.Tx) error {
		return tx.Write(ctx, []handbook.Record{
			{Kind: handbook.Country, ID: 1, Name: "Russia"},
			{Kind: handbook.Region, ID: 16, Name: "Tatarstan", CountryID: new(int64(1))},
			{Kind: handbook.City, ID: 7, Name: "Kazan", CountryID: new(int64(1)), RegionID: new(int64(16))},
		}, nil, handbook.Newer)
	}))
	return store
}

// catchUp runs a stream until it has stored what its topics hold.
func catchUp[R any](stream *app.Stream[R]) {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { check(stream.Run(ctx)) })
	check(stream.WaitCaughtUp(ctx))
	stop()
	running.Wait()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
