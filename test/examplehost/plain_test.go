package main

import (
	"context"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func syncHandbook(ctx context.Context, brokers []string, dsn string) error {
	broker, err := kafka.NewBroker(kafka.Config{Brokers: brokers})
	if err != nil {
		return err
	}
	defer broker.Close()
	db, err := postgres.Open(dsn)
	if err != nil {
		return err
	}
	defer db.Close()
	store, err := postgres.NewDatabase(db, postgres.Settings{})
	if err != nil {
		return err
	}
	service, err := app.NewService(app.ServiceConfig{},
		app.NewHandbookSync(broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{}),
		app.NewRelay(broker, store, app.RelayConfig{}),
	)
	if err != nil {
		return err
	}
	if err := service.Migrate(ctx); err != nil {
		return err
	}
	return service.Run(ctx)
}

func TestAServiceWithoutWireSyncsACity(t *testing.T) {
	t.Parallel()
	dsn := stacktest.PostgresDSN(t)
	// The lines use the default names, so they get a broker of their own.
	const cities = "pin.handbook.cities.v1"
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1),
		kfake.SeedTopics(1, "pin.handbook.countries.v1", "pin.handbook.regions.v1", cities, "pin.handbook.currencies.v1"))
	must(t, err)
	t.Cleanup(cluster.Close)
	producer, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DefaultProduceTopic(cities))
	must(t, err)
	defer producer.Close()
	must(t, producer.ProduceSync(t.Context(), kgo.StringRecord(`{"Id":100,"Name":"Astana","ReplicaVersion":1}`)).FirstErr())

	start(t, func(ctx context.Context) error { return syncHandbook(ctx, cluster.ListenAddrs(), dsn) })

	db := open(t, dsn)
	stacktest.Eventually(t, "the city to be in the replica", func() bool {
		var name string
		err := db.QueryRowContext(t.Context(), "SELECT name FROM chessboard.handbook_cities WHERE id = 100").Scan(&name)
		return err == nil && name == "Astana"
	})
}
