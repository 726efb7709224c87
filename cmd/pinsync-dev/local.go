package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack"
)

const (
	postgresDatabase   = "pin"
	clickHouseDatabase = "pin_dev_stats"
	partitions         = 6
)

// local is a migrated stack with every topic under its default name. Its streams
// are not running.
type local struct {
	*stack.Stack
	broker     *kafka.Broker
	db         *bun.DB
	store      *postgres.Store
	handbook   *app.Stream[handbook.Record]
	developers *app.Stream[dimension.Developer]
	relay      *app.Relay
}

// withLocal starts the servers, calls use, and removes them with their data.
func withLocal(ctx context.Context, kind stack.KafkaKind, progress io.Writer, use func(*local) error) (err error) {
	l := new(local)
	if l.Stack, err = stack.Start(ctx, stack.Options{Kafka: kind, Progress: progress}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	if l.broker, err = kafka.NewBroker(kafka.Config{Brokers: l.Kafka.Brokers()}); err != nil {
		return err
	}
	defer l.broker.Close()
	if l.db, err = postgres.Open(l.Postgres.DSN(postgresDatabase)); err != nil {
		return err
	}
	defer l.db.Close()
	stats, err := clickhouse.Open(l.ClickHouse.DSN(clickHouseDatabase), clickhouse.Config{})
	if err != nil {
		return err
	}
	defer stats.Close()

	projects, table := postgres.NewProjects(l.db, jsoncodec.EncodeProject, postgres.Config{}), clickhouse.NewDevelopers(stats)
	l.store = postgres.NewStore(l.db, projects.In, postgres.Config{})
	l.handbook = app.NewHandbookSync(l.broker, l.store, jsoncodec.DecodeHandbook, app.HandbookConfig{})
	l.developers = app.NewDimensionIngest(ports.StreamDeveloper, l.broker, table, jsoncodec.DecodeDeveloper, app.DimensionConfig{})
	l.relay = app.NewRelay(l.broker, l.store, app.RelayConfig{})

	for _, prepare := range []func(context.Context) error{l.createDatabase, l.store.Migrate, projects.Migrate, table.Migrate, l.createTopics} {
		if err := prepare(ctx); err != nil {
			return err
		}
	}
	return use(l)
}

func (l *local) createDatabase(ctx context.Context) error {
	return postgres.CreateDatabase(ctx, l.Postgres.DSN(postgresDatabase))
}

func (l *local) createTopics(ctx context.Context) error {
	for policy, topics := range map[string][]string{
		"compact": l.handbook.Topics(),
		"delete":  append(l.developers.Topics(), l.relay.Topic(), l.handbook.DeadLetterTopic(), l.developers.DeadLetterTopic()),
	} {
		for _, topic := range topics {
			// Event files may carry old timestamps, which retention would remove at once.
			configs := map[string]string{"cleanup.policy": policy, "retention.ms": "-1"}
			if _, err := l.broker.CreateTopic(ctx, kafka.TopicSpec{Name: topic, Partitions: partitions, Configs: configs}); err != nil {
				return err
			}
		}
	}
	return nil
}

// settings returns, as NAME=value, what points pinsync at the servers.
func (l *local) settings() []string {
	return []string{
		"PINSYNC_KAFKA_BROKERS=" + strings.Join(l.Kafka.Brokers(), ","),
		"PINSYNC_POSTGRES_DSN=" + l.Postgres.DSN(postgresDatabase),
		"PINSYNC_CLICKHOUSE_DSN=" + l.ClickHouse.DSN(clickHouseDatabase),
	}
}
