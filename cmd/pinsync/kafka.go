package main

import (
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
)

type kafkaSettings struct {
	Brokers        string        `env:"BROKERS"         placeholder:"HOST:PORT,…" help:"Seed brokers."`
	Partitioner    string        `env:"PARTITIONER"     default:"crc32" help:"crc32 as in librdkafka and .NET, or murmur2 as in Java."`
	Timeout        time.Duration `env:"TIMEOUT"         default:"10s"   help:"Deadline of each call."`
	SessionTimeout time.Duration `env:"SESSION_TIMEOUT" default:"10s"   help:"How long a dead instance keeps its partitions."`

	TLS         bool   `env:"TLS" help:"Use TLS; implied by any of the files below."`
	TLSCAFile   string `env:"TLS_CA_FILE"   name:"tls-ca-file"   placeholder:"FILE" help:"Trust these PEM certificates, not the system's."`
	TLSCertFile string `env:"TLS_CERT_FILE" name:"tls-cert-file" placeholder:"FILE" help:"Client certificate, for mutual TLS."`
	TLSKeyFile  string `env:"TLS_KEY_FILE"  name:"tls-key-file"  placeholder:"FILE" help:"Its key."`

	SASLMechanism    string `env:"SASL_MECHANISM"     help:"PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512."`
	SASLUser         string `env:"SASL_USER"          help:"SASL user."`
	SASLPassword     string `env:"SASL_PASSWORD"      help:"SASL password."`
	SASLPasswordFile string `env:"SASL_PASSWORD_FILE" placeholder:"FILE" help:"File that holds the SASL password."`
}

func provideBroker(s *settings, log *slog.Logger) (*kafka.Broker, func(), error) {
	k := s.Kafka
	cfg := kafka.Config{
		Brokers: strings.Fields(strings.ReplaceAll(k.Brokers, ",", " ")),
		Murmur2: k.Partitioner == "murmur2", Timeout: k.Timeout, SessionTimeout: k.SessionTimeout, Logger: log,
	}
	if len(cfg.Brokers) == 0 {
		return nil, nil, badSetting("kafka-brokers", "is not set")
	}
	for _, addr := range cfg.Brokers {
		if err := hostPort("kafka-brokers", addr); err != nil {
			return nil, nil, err
		}
	}
	if k.TLS || k.TLSCAFile+k.TLSCertFile+k.TLSKeyFile != "" {
		config, err := k.tlsConfig()
		if err != nil {
			return nil, nil, err
		}
		cfg.Options = append(cfg.Options, kgo.DialTLSConfig(config))
	}
	if k.SASLMechanism+k.SASLUser+k.SASLPassword+k.SASLPasswordFile != "" {
		mechanism, err := k.mechanism()
		if err != nil {
			return nil, nil, err
		}
		cfg.Options = append(cfg.Options, kgo.SASL(mechanism))
	}
	broker, err := kafka.NewBroker(cfg)
	if err != nil {
		return nil, nil, err
	}
	return broker, broker.Close, nil
}

func (k kafkaSettings) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if k.TLSCAFile != "" {
		pem, err := os.ReadFile(k.TLSCAFile)
		if err != nil {
			return nil, badSetting("kafka-tls-ca-file", "%w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, badSetting("kafka-tls-ca-file", "%s holds no PEM certificate", k.TLSCAFile)
		}
	}
	if (k.TLSCertFile == "") != (k.TLSKeyFile == "") {
		return nil, badSetting("kafka-tls-cert-file", "goes together with --kafka-tls-key-file")
	}
	if k.TLSCertFile != "" {
		certificate, err := tls.LoadX509KeyPair(k.TLSCertFile, k.TLSKeyFile)
		if err != nil {
			return nil, badSetting("kafka-tls-cert-file", "%w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

func (k kafkaSettings) mechanism() (sasl.Mechanism, error) {
	password, err := secret("kafka-sasl-password", k.SASLPassword, k.SASLPasswordFile)
	switch {
	case err != nil:
		return nil, err
	case k.SASLUser == "":
		return nil, badSetting("kafka-sasl-user", "is not set")
	case password == "":
		return nil, badSetting("kafka-sasl-password", "is not set")
	}
	switch k.SASLMechanism {
	case "plain":
		return plain.Auth{User: k.SASLUser, Pass: password}.AsMechanism(), nil
	case "scram-sha-256":
		return scram.Auth{User: k.SASLUser, Pass: password}.AsSha256Mechanism(), nil
	case "scram-sha-512":
		return scram.Auth{User: k.SASLUser, Pass: password}.AsSha512Mechanism(), nil
	}
	return nil, badSetting("kafka-sasl-mechanism", "is not set")
}
