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
	servers
	broker     *kafka.Broker
	db         *bun.DB
	store      *postgres.Store
	handbook   *app.Stream[handbook.Record]
	developers *app.Stream[dimension.Developer]
	relay      *app.Relay
}

// servers holds the addresses of a stack, whether of single servers or a cluster.
type servers struct {
	brokers                    []string
	postgresDSN, clickHouseDSN string
	// cluster is the name of the ClickHouse cluster, if there is one.
	cluster string
	// ClickHouse is the only server, or the first replica.
	ClickHouse *stack.ClickHouse
}

// withLocal starts the servers, calls use, and removes them with their data.
func withLocal(ctx context.Context, kind stack.KafkaKind, progress io.Writer, use func(*local) error) error {
	s, err := stack.Start(ctx, stack.Options{Kafka: kind, Progress: progress})
	if err != nil {
		return err
	}
	l := &local{servers: servers{
		brokers: s.Kafka.Brokers(), postgresDSN: s.Postgres.DSN(postgresDatabase),
		clickHouseDSN: s.ClickHouse.DSN(clickHouseDatabase), ClickHouse: s.ClickHouse,
	}}
	return errors.Join(l.prepare(ctx, use), s.Close())
}

// withCluster is withLocal with a replica for every server.
func withCluster(ctx context.Context, progress io.Writer, use func(*local) error) error {
	c, err := stack.StartCluster(ctx, stack.Options{Progress: progress})
	if err != nil {
		return err
	}
	l := &local{servers: servers{
		brokers: c.Kafka.Brokers(), postgresDSN: c.Postgres.DSN(postgresDatabase),
		clickHouseDSN: c.ClickHouse.DSN(clickHouseDatabase), ClickHouse: c.ClickHouse.Replicas[0], cluster: stack.ClusterOfReplicas,
	}}
	return errors.Join(l.prepare(ctx, use), c.Close())
}

// prepare connects, migrates and creates the topics, and then calls use.
func (l *local) prepare(ctx context.Context, use func(*local) error) (err error) {
	if l.broker, err = kafka.NewBroker(kafka.Config{Brokers: l.brokers}); err != nil {
		return err
	}
	defer l.broker.Close()
	if l.db, err = postgres.Open(l.postgresDSN); err != nil {
		return err
	}
	defer l.db.Close()
	stats, err := clickhouse.Open(l.clickHouseDSN, clickhouse.Config{Cluster: l.cluster})
	if err != nil {
		return err
	}
	defer stats.Close()

	projects, table := postgres.NewProjects(l.db, jsoncodec.EncodeProject, postgres.Config{}), clickhouse.NewDevelopers(stats)
	l.store = postgres.NewStore(l.db, projects.In, postgres.Config{})
	if err := l.makeStreams(table); err != nil {
		return err
	}

	for _, step := range []func(context.Context) error{l.createDatabase, l.store.Migrate, projects.Migrate, table.Migrate, l.createTopics} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return use(l)
}

// makeStreams states each format, so that the streams have the same definitions as the binary's.
func (l *local) makeStreams(table ports.DimensionStore[dimension.Developer]) error {
	records, err := jsoncodec.NewHandbookCodec(jsoncodec.Format{}, nil)
	if err != nil {
		return err
	}
	developers, err := jsoncodec.NewDeveloperCodec(jsoncodec.Format{}, jsoncodec.Mapping{})
	if err != nil {
		return err
	}
	l.handbook = app.NewHandbookSync(l.broker, l.store, records.Decode, app.HandbookConfig{Format: records.Definition()})
	l.developers = app.NewDeveloperIngest(l.broker, table, developers.Decoder, app.DimensionConfig{Format: developers.Definition()})
	l.relay = app.NewRelay(l.broker, l.store, app.RelayConfig{})
	return nil
}

func (l *local) createDatabase(ctx context.Context) error {
	return postgres.CreateDatabase(ctx, l.postgresDSN)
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
	settings := []string{
		"PINSYNC_KAFKA_BROKERS=" + strings.Join(l.brokers, ","),
		"PINSYNC_POSTGRES_DSN=" + l.postgresDSN,
		"PINSYNC_CLICKHOUSE_DSN=" + l.clickHouseDSN,
	}
	if l.cluster != "" {
		settings = append(settings, "PINSYNC_CLICKHOUSE_CLUSTER="+l.cluster)
	}
	return settings
}
