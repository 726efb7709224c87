package postgrescli

import (
	"cmp"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/ports"
)

type postgresSettings struct {
	Database setting.Database `embed:""`
	Schema   string           `env:"SCHEMA" help:"Schema of all the tables."`
}

func newPostgresSettings() postgresSettings {
	defaults := postgres.Config{}.WithDefaults()
	return postgresSettings{Database: setting.Database{Timeout: defaults.Timeout}, Schema: defaults.Schema}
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
	Group           string        `env:"GROUP"            help:"Consumer group."`
	CountriesTopic  string        `env:"COUNTRIES_TOPIC"  help:"Topic of countries."`
	RegionsTopic    string        `env:"REGIONS_TOPIC"    help:"Topic of regions."`
	CitiesTopic     string        `env:"CITIES_TOPIC"     help:"Topic of cities."`
	CurrenciesTopic string        `env:"CURRENCIES_TOPIC" help:"Topic of currencies."`
	DLQTopic        string        `env:"DLQ_TOPIC"        help:"Topic of dead letters."`
	BatchSize       int           `env:"BATCH_SIZE"       help:"Most events in one transaction."`
	Concurrency     int           `env:"CONCURRENCY"      help:"Transactions at a time, each on other partitions."`
	InboxTTL        time.Duration `env:"INBOX_TTL"        help:"How long a MessageId is remembered."`
}

// newHandbookSettings takes the file's names for defaults, so that a flag or a variable overrides them.
func newHandbookSettings(fromFile configfile.Handbook) handbookSettings {
	topics := fromFile.Topics
	d := app.HandbookConfig{
		Group: fromFile.Group, DeadLetterTopic: fromFile.DLQTopic,
		CountriesTopic: topics.Country, RegionsTopic: topics.Region, CitiesTopic: topics.City, CurrenciesTopic: topics.Currency,
	}.WithDefaults()
	return handbookSettings{
		Group: d.Group, DLQTopic: d.DeadLetterTopic, BatchSize: d.BatchSize, Concurrency: d.Concurrency, InboxTTL: d.InboxTTL,
		CountriesTopic: d.CountriesTopic, RegionsTopic: d.RegionsTopic, CitiesTopic: d.CitiesTopic, CurrenciesTopic: d.CurrenciesTopic,
	}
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
		Retry: env.Retry, CheckEvery: env.CheckEvery, VerifyEvery: env.VerifyEvery, ReportOnly: env.ReportOnly,
		Logger: env.Logger, Observer: env.Observer(ports.StreamHandbook),
	}
}

type outboxSettings struct {
	Topic     string        `env:"TOPIC"      help:"Topic of project events."`
	BatchSize int           `env:"BATCH_SIZE" help:"Most events in one round."`
	PollEvery time.Duration `env:"POLL_EVERY" help:"How often to look for other processes' events."`
}

func newOutboxSettings(fromFile configfile.Outbox) outboxSettings {
	d := app.RelayConfig{Topic: fromFile.Topic}.WithDefaults()
	return outboxSettings{Topic: d.Topic, BatchSize: d.BatchSize, PollEvery: d.PollEvery}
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
