package main

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// settings are shared by all commands.
type settings struct {
	Kafka      kafkaSettings     `embed:"" prefix:"kafka-"      envprefix:"PINSYNC_KAFKA_"      group:"Kafka"`
	Postgres   postgresSettings  `embed:"" prefix:"postgres-"   envprefix:"PINSYNC_POSTGRES_"   group:"PostgreSQL"`
	ClickHouse databaseSettings  `embed:"" prefix:"clickhouse-" envprefix:"PINSYNC_CLICKHOUSE_" group:"ClickHouse"`
	Handbook   handbookSettings  `embed:"" prefix:"handbook-"   envprefix:"PINSYNC_HANDBOOK_"   group:"Handbook stream"`
	Developer  developerSettings `embed:"" prefix:"developer-"  envprefix:"PINSYNC_DEVELOPER_"  group:"Developer stream"`
	Outbox     outboxSettings    `embed:"" prefix:"outbox-"     envprefix:"PINSYNC_OUTBOX_"     group:"Outbox"`

	HTTPAddr   string        `env:"PINSYNC_HTTP_ADDR"   default:"127.0.0.1:9464" group:"Process" name:"http-addr" help:"Where run serves /metrics, /healthz and /readyz."`
	LogLevel   string        `env:"PINSYNC_LOG_LEVEL"   default:"info" group:"Process" help:"debug, info, warn or error."`
	LogFormat  string        `env:"PINSYNC_LOG_FORMAT"  default:"auto" group:"Process" help:"text, json, or auto for text on a terminal."`
	RetryMin   time.Duration `env:"PINSYNC_RETRY_MIN"   default:"1s"   group:"Process" help:"First wait after a failure."`
	RetryMax   time.Duration `env:"PINSYNC_RETRY_MAX"   default:"60s"  group:"Process" help:"Longest wait after a failure."`
	CheckEvery time.Duration `env:"PINSYNC_CHECK_EVERY" default:"2s"   group:"Process" help:"How often lag, dependencies and stored positions are checked."`
}

type databaseSettings struct {
	DSN          string        `env:"DSN"           help:"Connection string. Without one, this store is left out."`
	DSNFile      string        `env:"DSN_FILE"      placeholder:"FILE" help:"File that holds the connection string."`
	PasswordFile string        `env:"PASSWORD_FILE" placeholder:"FILE" help:"File that holds the password, for a URL that has none."`
	Timeout      time.Duration `env:"TIMEOUT"       default:"30s" help:"Deadline of each statement."`
}

type postgresSettings struct {
	Database databaseSettings `embed:""`
	Schema   string           `env:"SCHEMA" default:"chessboard" help:"Schema of all the tables."`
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

type developerSettings struct {
	Group       string        `env:"GROUP"       default:"dev-stats-dim-developer"              help:"Consumer group."`
	Topic       string        `env:"TOPIC"       default:"pin.chessboard.developer-upserted.v1" help:"Topic of developers."`
	DLQTopic    string        `env:"DLQ_TOPIC"   default:"pin.dev-stats.dim-developer-dlq.v1"   help:"Topic of dead letters."`
	BatchSize   int           `env:"BATCH_SIZE"  default:"1000" help:"Insert once this many records are read."`
	FlushAfter  time.Duration `env:"FLUSH_AFTER" default:"5s"   help:"Or this long after the first."`
	Concurrency int           `env:"CONCURRENCY" default:"2"    help:"Inserts at a time, each from other partitions."`
}

type outboxSettings struct {
	Topic     string        `env:"TOPIC"      default:"pin.chessboard.project-upserted.v1" help:"Topic of project events."`
	BatchSize int           `env:"BATCH_SIZE" default:"5000"  help:"Most events in one round."`
	PollEvery time.Duration `env:"POLL_EVERY" default:"200ms" help:"How often to look for other processes' events."`
}

func variableOf(flag string) string {
	return "PINSYNC_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// badSetting names a setting both ways, since either may have set it.
func badSetting(flag, format string, args ...any) error {
	return fmt.Errorf("%s (--%s): %w", variableOf(flag), flag, fmt.Errorf(format, args...))
}

var topicName = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)

// check reports the first setting that is out of range.
func (s *settings) check() error {
	problems := []error{
		oneOf("log-level", &s.LogLevel, "debug", "info", "warn", "error"),
		oneOf("log-format", &s.LogFormat, "auto", "text", "json"),
		oneOf("kafka-partitioner", &s.Kafka.Partitioner, "crc32", "murmur2"),
		oneOf("kafka-sasl-mechanism", &s.Kafka.SASLMechanism, "", "plain", "scram-sha-256", "scram-sha-512"),
		hostPort("http-addr", s.HTTPAddr),
		positive("retry-min", s.RetryMin), positive("retry-max", s.RetryMax), positive("check-every", s.CheckEvery),
		positive("kafka-timeout", s.Kafka.Timeout), positive("kafka-session-timeout", s.Kafka.SessionTimeout),
		positive("postgres-timeout", s.Postgres.Database.Timeout), positive("clickhouse-timeout", s.ClickHouse.Timeout),
		positive("handbook-batch-size", s.Handbook.BatchSize), positive("handbook-inbox-ttl", s.Handbook.InboxTTL),
		positive("developer-batch-size", s.Developer.BatchSize), positive("developer-flush-after", s.Developer.FlushAfter),
		positive("handbook-concurrency", s.Handbook.Concurrency), positive("developer-concurrency", s.Developer.Concurrency),
		positive("outbox-batch-size", s.Outbox.BatchSize), positive("outbox-poll-every", s.Outbox.PollEvery),
	}
	taken := map[string]string{}
	for _, topic := range [][2]string{
		{"handbook-countries-topic", s.Handbook.CountriesTopic}, {"handbook-regions-topic", s.Handbook.RegionsTopic},
		{"handbook-cities-topic", s.Handbook.CitiesTopic}, {"handbook-currencies-topic", s.Handbook.CurrenciesTopic},
		{"handbook-dlq-topic", s.Handbook.DLQTopic}, {"developer-topic", s.Developer.Topic},
		{"developer-dlq-topic", s.Developer.DLQTopic}, {"outbox-topic", s.Outbox.Topic},
	} {
		flag, name := topic[0], topic[1]
		if !topicName.MatchString(name) {
			problems = append(problems, badSetting(flag, "%q is not a topic name", name))
		} else if other, ok := taken[name]; ok {
			problems = append(problems, badSetting(flag, "%s is --%s already", name, other))
		}
		taken[name] = flag
	}
	if s.Handbook.Group == s.Developer.Group {
		problems = append(problems, badSetting("developer-group", "must differ from --handbook-group"))
	}
	if i := slices.IndexFunc(problems, func(err error) bool { return err != nil }); i >= 0 {
		return problems[i]
	}
	return nil
}

// oneOf also lowers the value's case.
func oneOf(flag string, value *string, allowed ...string) error {
	if *value = strings.ToLower(strings.TrimSpace(*value)); slices.Contains(allowed, *value) {
		return nil
	}
	return badSetting(flag, "%q is not one of %s", *value, strings.TrimPrefix(strings.Join(allowed, ", "), ", "))
}

func positive[N int | time.Duration](flag string, n N) error {
	if n <= 0 {
		return badSetting(flag, "must be above 0, not %v", n)
	}
	return nil
}

func hostPort(flag, addr string) error {
	_, port, err := net.SplitHostPort(addr)
	if _, portErr := strconv.ParseUint(port, 10, 16); errors.Join(err, portErr) != nil {
		return badSetting(flag, "%q is not host:port", addr)
	}
	return nil
}
