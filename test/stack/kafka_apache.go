package stack

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
)

const (
	kafkaVersionEnv    = "PINSYNC_STACK_KAFKA_VERSION"
	apacheKafkaVersion = "4.1.0"

	// apacheKafkaClusterID may be any 16 bytes in unpadded base64.
	apacheKafkaClusterID = "cGluc3luYy1zdGFjay0wMQ"
)

//go:embed kafka_apache.properties
var apacheKafkaProperties string

// apacheKafkaServer launches one node that is both broker and controller.
type apacheKafkaServer struct {
	jvm

	id                          int
	direct, proxied, controller netip.AddrPort
	proxy                       string
	voters                      []string // Every node of the cluster, as id@host:port.
	client                      *Kafka
}

// startApacheKafka starts a cluster with a node for each of proxies, which may be "".
func startApacheKafka(ctx context.Context, opts Options, proxies ...string) ([]*Kafka, error) {
	java, err := apacheKafkaJVM(ctx, opts)
	if err != nil {
		return nil, fmt.Errorf("start Kafka: %w", err)
	}
	servers, nodes := make([]apacheKafkaServer, len(proxies)), make([]*Kafka, len(proxies))
	voters := make([]string, len(proxies))
	for i, proxy := range proxies {
		s := apacheKafkaServer{jvm: java, id: i + 1, proxy: proxy, voters: voters}
		if err := assignAddrs(ctx, &s.direct, &s.proxied, &s.controller); err != nil {
			return nil, fmt.Errorf("start Kafka: %w", err)
		}
		s.client = &Kafka{kind: ApacheKafka, brokers: []string{s.direct.String()}}
		if proxy != "" {
			s.client.proxiedAddr = s.proxied.String()
		}
		servers[i], nodes[i], voters[i] = s, s.client, fmt.Sprintf("%d@%s", s.id, s.controller)
	}

	// Side by side, because none is ready without most of the others.
	group, ctx := errgroup.WithContext(ctx)
	for _, s := range servers {
		group.Go(func() error { return s.client.open(ctx, "Kafka", s.launch) })
	}
	if err := group.Wait(); err != nil {
		return nil, errors.Join(err, closeAll(nodes...))
	}
	return nodes, nil
}

func apacheKafkaJVM(ctx context.Context, opts Options) (jvm, error) {
	version, err := versionFromEnv(kafkaVersionEnv)
	if err != nil {
		return jvm{}, err
	}
	version = cmp.Or(version, apacheKafkaVersion)
	return newJVM(ctx, opts, jars("kafka-"+version, "Apache Kafka "+version,
		"org.apache.kafka:kafka_2.13:"+version, "org.slf4j:slf4j-simple:1.7.36"))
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
	advertised := "DIRECT://" + s.direct.String()
	listeners := "CONTROLLER://" + s.controller.String() + "," + advertised
	if s.proxy != "" {
		listeners += ",PROXIED://" + s.proxied.String()
		advertised += ",PROXIED://" + s.proxy
	}
	replicas := len(s.voters)
	return []byte(strings.NewReplacer(
		"{id}", fmt.Sprint(s.id), "{voters}", strings.Join(s.voters, ","), "{listeners}", listeners, "{advertised}", advertised,
		"{replicas}", fmt.Sprint(replicas), "{majority}", fmt.Sprint(replicas/2+1),
	).Replace(apacheKafkaProperties))
}
