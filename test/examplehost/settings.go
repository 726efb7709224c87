package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/adapters/wiring"
)

// Settings are all that the injectors need.
type Settings struct {
	Addr       string
	Streams    wiring.Settings
	DimProject wiring.DimensionSettings
	Kafka      kafka.Config
	Postgres   postgres.Settings
	ClickHouse clickhouse.Settings
}

// readSettings takes the servers from the variables that the commands read too.
func readSettings(getenv func(string) string) (Settings, error) {
	s := Settings{
		Addr:       cmp.Or(getenv("PINSYNC_HTTP_ADDR"), "127.0.0.1:8080"),
		Kafka:      kafka.Config{Brokers: strings.Fields(strings.ReplaceAll(getenv("PINSYNC_KAFKA_BROKERS"), ",", " "))},
		Postgres:   postgres.Settings{DSN: getenv("PINSYNC_POSTGRES_DSN"), ProjectSpec: &projectSpec, MigrationSQL: schema},
		ClickHouse: clickhouse.Settings{DSN: getenv("PINSYNC_CLICKHOUSE_DSN")},
	}
	if len(s.Kafka.Brokers) == 0 || s.Postgres.DSN == "" || s.ClickHouse.DSN == "" {
		return Settings{}, errors.New("set PINSYNC_KAFKA_BROKERS, PINSYNC_POSTGRES_DSN and PINSYNC_CLICKHOUSE_DSN")
	}
	return s, nil
}
