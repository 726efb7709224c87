package stack

import (
	"context"
	_ "embed"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	apacheKafkaVersion = "4.1.0"

	// apacheKafkaClusterID may be any 16 bytes in unpadded base64.
	apacheKafkaClusterID = "cGluc3luYy1zdGFjay0wMQ"
)

var (
	//go:embed kafka_apache.pom.xml
	apacheKafkaPOM []byte

	//go:embed kafka_apache.properties
	apacheKafkaProperties string
)

var apacheKafkaJars = artifact{
	name:  "kafka-" + apacheKafkaVersion,
	title: "Apache Kafka " + apacheKafkaVersion,
	fill: func(ctx context.Context, dir string) error {
		mvn, err := exec.LookPath("mvn")
		if err != nil {
			return fmt.Errorf("install Maven (apt install maven, brew install maven): %w", err)
		}
		if err := os.WriteFile(filepath.Join(dir, "pom.xml"), apacheKafkaPOM, 0o600); err != nil {
			return err
		}
		return command{dir: dir, args: []string{
			mvn, "--batch-mode", "--quiet", "--strict-checksums",
			"-Dkafka.version=" + apacheKafkaVersion, "-DoutputDirectory=" + dir,
			"org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies",
		}}.run(ctx)
	},
}

// apacheKafkaServer launches one node that is both broker and controller.
type apacheKafkaServer struct {
	java, jars                  string
	direct, proxied, controller netip.AddrPort
	proxy                       string
	client                      *Kafka
}

func startApacheKafka(ctx context.Context, opts Options) (*Kafka, error) {
	k := &Kafka{kind: ApacheKafka}
	s := apacheKafkaServer{proxy: opts.KafkaProxyAddr, client: k}
	var err error
	if s.java, err = exec.LookPath("java"); err != nil {
		return nil, fmt.Errorf("start Kafka: install Java 17 or later: %w", err)
	}
	if s.jars, err = apacheKafkaJars.fetch(ctx, opts); err != nil {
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

func (s apacheKafkaServer) command(dir string, classAndArgs ...string) command {
	args := []string{
		s.java, "-Xmx512m", "-XX:+UseSerialGC",
		"-XX:TieredStopAtLevel=1", // Spares a small machine the optimizing compiler's work.
		// A killed JVM leaves its counters and unpacked codecs behind.
		"-XX:-UsePerfData", "-Djava.io.tmpdir=" + dir,
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
		"-cp", filepath.Join(s.jars, "*"),
	}
	return command{dir: dir, args: append(args, classAndArgs...)}
}
