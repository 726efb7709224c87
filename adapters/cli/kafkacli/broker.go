// Package kafkacli connects a [cli.Program] to Kafka.
package kafkacli

import (
	"cmp"
	"log/slog"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/ports"
)

// Broker returns the part that opens Kafka from the --kafka-* settings.
func Broker() cli.Part {
	return part.New(func(plan *part.Plan) error {
		defaults := kafka.Config{}.WithDefaults()
		k := &settings{Partitioner: "crc32", Timeout: defaults.Timeout, SessionTimeout: defaults.SessionTimeout, MaxBatchBytes: defaults.MaxBatchBytes}
		plan.Broker = &part.Broker{Flags: part.Flags{Prefix: "kafka", Title: "Kafka", Values: k, Check: k.check}, Open: k.open}
		return nil
	})
}

type settings struct {
	Brokers        string        `env:"BROKERS"         placeholder:"HOST:PORT,…" help:"Seed brokers."`
	Partitioner    string        `env:"PARTITIONER"     help:"crc32 as in librdkafka and .NET, or murmur2 as in Java."`
	Timeout        time.Duration `env:"TIMEOUT"         help:"Deadline of each call."`
	SessionTimeout time.Duration `env:"SESSION_TIMEOUT" help:"How long a dead instance keeps its partitions."`
	MaxBatchBytes  int           `env:"MAX_BATCH_BYTES" help:"The most that one record batch may inflate to."`

	// TLS is nil if nothing was said about it.
	TLS         *bool  `env:"TLS" help:"Use TLS; implied by any of the files below. SASL PLAIN without it needs =false."`
	TLSCAFile   string `env:"TLS_CA_FILE"   name:"tls-ca-file"   placeholder:"FILE" help:"Trust these PEM certificates, not the system's."`
	TLSCertFile string `env:"TLS_CERT_FILE" name:"tls-cert-file" placeholder:"FILE" help:"Client certificate, for mutual TLS."`
	TLSKeyFile  string `env:"TLS_KEY_FILE"  name:"tls-key-file"  placeholder:"FILE" help:"Its key."`

	SASLMechanism    string `env:"SASL_MECHANISM"     help:"PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512."`
	SASLUser         string `env:"SASL_USER"          help:"SASL user."`
	SASLPassword     string `env:"SASL_PASSWORD"      help:"SASL password."`
	SASLPasswordFile string `env:"SASL_PASSWORD_FILE" placeholder:"FILE" help:"File that holds the SASL password."`
}

func (k *settings) check() error {
	k.Partitioner = setting.Word(k.Partitioner)
	k.SASLMechanism = setting.Word(k.SASLMechanism)
	return cmp.Or(
		setting.OneOf("kafka-partitioner", k.Partitioner, "crc32", "murmur2"),
		setting.OneOf("kafka-sasl-mechanism", k.SASLMechanism, "", "plain", "scram-sha-256", "scram-sha-512"),
		setting.Positive("kafka-timeout", k.Timeout), setting.Positive("kafka-session-timeout", k.SessionTimeout),
		setting.Positive("kafka-max-batch-bytes", k.MaxBatchBytes),
	)
}

func (k *settings) open(log *slog.Logger) (ports.Broker, func(), error) {
	cfg, err := k.config(log)
	if err != nil {
		return nil, nil, err
	}
	return injectBroker(cfg)
}

func (k *settings) config(log *slog.Logger) (kafka.Config, error) {
	cfg := kafka.Config{
		Brokers: strings.Fields(strings.ReplaceAll(k.Brokers, ",", " ")),
		Murmur2: k.Partitioner == "murmur2", Timeout: k.Timeout, SessionTimeout: k.SessionTimeout, MaxBatchBytes: k.MaxBatchBytes, Logger: log,
	}
	if len(cfg.Brokers) == 0 {
		return kafka.Config{}, setting.Bad("kafka-brokers", "is not set")
	}
	for _, addr := range cfg.Brokers {
		if err := setting.HostPort("kafka-brokers", addr); err != nil {
			return kafka.Config{}, err
		}
	}
	if k.usesTLS() {
		config, err := k.tlsConfig()
		if err != nil {
			return kafka.Config{}, err
		}
		cfg.Options = append(cfg.Options, kgo.DialTLSConfig(config))
	}
	if k.SASLMechanism+k.SASLUser+k.SASLPassword+k.SASLPasswordFile != "" {
		mechanism, err := k.mechanism()
		if err != nil {
			return kafka.Config{}, err
		}
		cfg.Options = append(cfg.Options, kgo.SASL(mechanism))
	}
	return cfg, nil
}
