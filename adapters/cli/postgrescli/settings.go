package postgrescli

import (
	"cmp"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/ports"
)

type postgresSettings struct {
	Database setting.Database `embed:""`
	Schema   string           `env:"SCHEMA" default:"chessboard" help:"Schema of all the tables."`
}

func (s *postgresSettings) flags() part.Flags {
	return part.Flags{Prefix: "postgres", Title: "PostgreSQL", Values: s, Check: func() error {
		return setting.Positive("postgres-timeout", s.Database.Timeout)
	}}
}

func (s *postgresSettings) config() postgres.Config {
	return postgres.Config{Schema: s.Schema, Timeout: s.Database.Timeout}
}

type handbookSettings struct {
	Group           string        `env:"GROUP"            default:"pin-chessboard-handbook-sync" help:"Consumer group."`
	CountriesTopic  string        `env:"COUNTRIES_TOPIC"  default:"pin.handbook.countries.v1"    help:"Topic of countries."`
	RegionsTopic    string        `env:"REGIONS_TOPIC"    default:"pin.handbook.regions.v1"      help:"Topic of regions."`
	CitiesTopic     string        `env:"CITIES_TOPIC"     default:"pin.handbook.cities.v1"       help:"Topic of cities."`
	CurrenciesTopic string        `env:"CURRENCIES_TOPIC" default:"pin.handbook.currencies.v1"   help:"Topic of currencies."`
	DLQTopic        string        `env:"DLQ_TOPIC"        default:"pin.chessboard.handbook-sync-dlq.v1" help:"Topic of dead letters."`
	BatchSize       int           `env:"BATCH_SIZE"       default:"5000" help:"Most events in one transaction."`
	Concurrency     int           `env:"CONCURRENCY"      default:"2"    help:"Transactions at a time, each on other partitions."`
	InboxTTL        time.Duration `env:"INBOX_TTL"        default:"168h" help:"How long a MessageId is remembered."`
}

func (s *handbookSettings) flags() part.Flags {
	return part.Flags{Prefix: "handbook", Title: "Handbook stream", Values: s, Check: func() error {
		return cmp.Or(
			setting.Positive("handbook-batch-size", s.BatchSize), setting.Positive("handbook-inbox-ttl", s.InboxTTL),
			setting.Positive("handbook-concurrency", s.Concurrency),
		)
	}}
}

func (s *handbookSettings) topics() []part.Topic {
	return []part.Topic{
		{Flag: "handbook-countries-topic", Name: &s.CountriesTopic}, {Flag: "handbook-regions-topic", Name: &s.RegionsTopic},
		{Flag: "handbook-cities-topic", Name: &s.CitiesTopic}, {Flag: "handbook-currencies-topic", Name: &s.CurrenciesTopic},
		{Flag: "handbook-dlq-topic", Name: &s.DLQTopic},
	}
}

func (s *handbookSettings) config(env part.Env) app.HandbookConfig {
	return app.HandbookConfig{
		Group: s.Group, DeadLetterTopic: s.DLQTopic, BatchSize: s.BatchSize, Concurrency: s.Concurrency, InboxTTL: s.InboxTTL,
		CountriesTopic: s.CountriesTopic, RegionsTopic: s.RegionsTopic, CitiesTopic: s.CitiesTopic, CurrenciesTopic: s.CurrenciesTopic,
		Retry: env.Retry, CheckEvery: env.CheckEvery, VerifyEvery: env.VerifyEvery, Logger: env.Logger, Observer: env.Observer(ports.StreamHandbook),
	}
}

type outboxSettings struct {
	Topic     string        `env:"TOPIC"      default:"pin.chessboard.project-upserted.v1" help:"Topic of project events."`
	BatchSize int           `env:"BATCH_SIZE" default:"5000"  help:"Most events in one round."`
	PollEvery time.Duration `env:"POLL_EVERY" default:"200ms" help:"How often to look for other processes' events."`
}

func (s *outboxSettings) flags() part.Flags {
	return part.Flags{Prefix: "outbox", Title: "Outbox", Values: s, Check: func() error {
		return cmp.Or(setting.Positive("outbox-batch-size", s.BatchSize), setting.Positive("outbox-poll-every", s.PollEvery))
	}}
}

func (s *outboxSettings) config(env part.Env, envelope ports.Envelope) app.RelayConfig {
	return app.RelayConfig{
		Topic: s.Topic, Envelope: envelope, BatchSize: s.BatchSize, PollEvery: s.PollEvery,
		Retry: env.Retry, CheckEvery: env.CheckEvery, Logger: env.Logger, Observer: env.Observer(ports.StreamOutbox),
	}
}
