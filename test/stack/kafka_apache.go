package stack

import (
	"context"
	_ "embed"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
)

const (
	apacheKafkaVersion = "4.1.0"

	// apacheKafkaClusterID may be any 16 bytes in unpadded base64.
	apacheKafkaClusterID = "cGluc3luYy1zdGFjay0wMQ"
)

//go:embed kafka_apache.properties
var apacheKafkaProperties string

var apacheKafkaJars = jars("kafka-"+apacheKafkaVersion, "Apache Kafka "+apacheKafkaVersion,
	"org.apache.kafka:kafka_2.13:"+apacheKafkaVersion, "org.slf4j:slf4j-simple:1.7.36")

// apacheKafkaServer launches one node that is both broker and controller.
type apacheKafkaServer struct {
	jvm

	direct, proxied, controller netip.AddrPort
	proxy                       string
	client                      *Kafka
}

func startApacheKafka(ctx context.Context, opts Options) (*Kafka, error) {
	k := &Kafka{kind: ApacheKafka}
	s := apacheKafkaServer{proxy: opts.KafkaProxyAddr, client: k}
	var err error
	if s.jvm, err = newJVM(ctx, opts, apacheKafkaJars); err != nil {
		return nil, fmt.Errorf("start Kafka: %w", err)
	}
	if err := assignAddrs(ctx, &s.direct, &s.proxied, &s.controller); err != nil {
		return nil, fmt.Errorf("start Kafka: %w", err)
	}
	k.brokers = []string{s.direct.String()}
	if s.proxy != "" {
		k.proxiedAddr = s.proxied.String()
	}
	if err := k.open(ctx, "Kafka", s.launch); err != nil {
		return nil, err
	}
	return k, nil
}

func (s apacheKafkaServer) launch(ctx context.Context, dir string) (instance, error) {
	const config = "server.properties"
	if path := filepath.Join(dir, config); !exists(path) {
		if err := os.WriteFile(path, s.properties(), 0o600); err != nil {
			return nil, err
		}
		format := s.command(dir, "kafka.tools.StorageTool", "format", "--cluster-id", apacheKafkaClusterID, "--config", config)
		if err := format.run(ctx); err != nil {
			return nil, err
		}
	}
	return s.command(dir, "kafka.Kafka", config).serve(ctx, s.client.ping)
}

func (s apacheKafkaServer) properties() []byte {
	listeners := fmt.Sprintf("CONTROLLER://%s,DIRECT://%s", s.controller, s.direct)
	advertised := listeners
	if s.proxy != "" {
		listeners += ",PROXIED://" + s.proxied.String()
		advertised += ",PROXIED://" + s.proxy
	}
	return fmt.Appendf(nil, "%s\ncontroller.quorum.voters=1@%s\nlisteners=%s\nadvertised.listeners=%s\n",
		apacheKafkaProperties, s.controller, listeners, advertised)
}
