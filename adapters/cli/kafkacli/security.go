package kafkacli

import (
	"crypto/tls"
	"crypto/x509"
	"os"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
)

func (k *settings) usesTLS() bool {
	return k.TLS != nil && *k.TLS || k.TLSCAFile != "" || k.TLSCertFile != "" || k.TLSKeyFile != ""
}

func (k *settings) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if k.TLSCAFile != "" {
		pem, err := os.ReadFile(k.TLSCAFile)
		if err != nil {
			return nil, setting.Bad("kafka-tls-ca-file", "%w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, setting.Bad("kafka-tls-ca-file", "%s holds no PEM certificate", k.TLSCAFile)
		}
	}
	if (k.TLSCertFile == "") != (k.TLSKeyFile == "") {
		return nil, setting.Bad("kafka-tls-cert-file", "goes together with --kafka-tls-key-file")
	}
	if k.TLSCertFile != "" {
		certificate, err := tls.LoadX509KeyPair(k.TLSCertFile, k.TLSKeyFile)
		if err != nil {
			return nil, setting.Bad("kafka-tls-cert-file", "%w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

func (k *settings) mechanism() (sasl.Mechanism, error) {
	password, err := setting.Secret("kafka-sasl-password", k.SASLPassword, k.SASLPasswordFile)
	switch {
	case err != nil:
		return nil, err
	case k.SASLUser == "":
		return nil, setting.Bad("kafka-sasl-user", "is not set")
	case password == "":
		return nil, setting.Bad("kafka-sasl-password", "is not set")
	}
	switch k.SASLMechanism {
	case "plain":
		if k.TLS == nil && !k.usesTLS() {
			return nil, setting.Bad("kafka-tls", "is not set, so SASL PLAIN would send the password in clear text; set it to true, or to false to allow that")
		}
		return plain.Auth{User: k.SASLUser, Pass: password}.AsMechanism(), nil
	case "scram-sha-256":
		return scram.Auth{User: k.SASLUser, Pass: password}.AsSha256Mechanism(), nil
	case "scram-sha-512":
		return scram.Auth{User: k.SASLUser, Pass: password}.AsSha512Mechanism(), nil
	}
	return nil, setting.Bad("kafka-sasl-mechanism", "is not set")
}
