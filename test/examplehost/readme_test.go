package examplehost_test

import (
	"context"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
)

func syncHandbook(ctx context.Context, brokers []string, dsn string) error {
	// README:begin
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
	store := postgres.NewStore(db, nil, postgres.Config{}) // nil: no project table
	if err := store.Migrate(ctx); err != nil {
		return err
	}
	return app.NewHandbookSync(broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{}).Run(ctx)
	// README:end
}
