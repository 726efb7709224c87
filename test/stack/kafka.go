package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// KafkaKind names an implementation of the Kafka protocol.
type KafkaKind string

const (
	// Kfake is franz-go's broker, run inside this process. It starts at once
	// and can inject faults, but it cannot crash: Kill is the same as Stop. It
	// compacts when told to.
	Kfake KafkaKind = "kfake"

	// ApacheKafka is Apache Kafka as one KRaft node. It needs Java 17 or later,
	// and Maven the first time.
	ApacheKafka KafkaKind = "apache"
)

// Kafka is a broker that creates no topic by itself.
type Kafka struct {
	lifecycle

	kind        KafkaKind
	brokers     []string
	proxiedAddr string
}

// StartKafka starts the kind of broker that opts choose.
func StartKafka(ctx context.Context, opts Options) (*Kafka, error) {
	if brokers := os.Getenv("PINSYNC_STACK_KAFKA_BROKERS"); brokers != "" {
		return externalKafka(ctx, opts, brokers)
	}
	switch kind := cmp.Or(opts.Kafka, KafkaKind(os.Getenv("PINSYNC_STACK_KAFKA")), Kfake); kind {
	case Kfake:
		if opts.Kafka == "" && os.Getenv(kafkaVersionEnv) != "" {
			return nil, errors.New(kafkaVersionEnv + " needs PINSYNC_STACK_KAFKA=apache")
		}
		return startKfake(ctx, opts)
	case ApacheKafka:
		nodes, err := startApacheKafka(ctx, opts, opts.KafkaProxyAddr)
		if err != nil {
			return nil, err
		}
		return nodes[0], nil
	default:
		return nil, fmt.Errorf("unknown kind of Kafka %q: want %s or %s", kind, Kfake, ApacheKafka)
	}
}

func externalKafka(ctx context.Context, opts Options, brokers string) (*Kafka, error) {
	if opts.KafkaProxyAddr != "" {
		return nil, errors.New("KafkaProxyAddr cannot be used with PINSYNC_STACK_KAFKA_BROKERS")
	}
	k := &Kafka{kind: ApacheKafka, brokers: strings.Split(strings.ReplaceAll(brokers, " ", ""), ",")}
	if err := k.ping(ctx); err != nil {
		return nil, fmt.Errorf("reach PINSYNC_STACK_KAFKA_BROKERS: %w", err)
	}
	return k, nil
}

// Brokers returns the addresses to bootstrap from.
func (k *Kafka) Brokers() []string { return slices.Clone(k.brokers) }

// Kind tells which broker this is. External brokers count as [ApacheKafka].
func (k *Kafka) Kind() KafkaKind { return k.kind }

// ProxiedAddr returns the listener that advertises [Options.KafkaProxyAddr], or
// "" if that was not set.
func (k *Kafka) ProxiedAddr() string { return k.proxiedAddr }

// Fake returns the running kfake cluster, for its fault hooks, or nil if there
// is none. Each Start makes a new cluster, without the old one's hooks.
func (k *Kafka) Fake() *kfake.Cluster {
	k.mu.Lock()
	defer k.mu.Unlock()
	fake, _ := k.running.(kfakeInstance)
	return fake.cluster
}

// ping succeeds once the cluster has a broker that can lead partitions.
func (k *Kafka) ping(ctx context.Context) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(k.brokers...), kgo.RequestRetries(0))
	if err != nil {
		return err
	}
	defer client.Close()
	metadata, err := kadm.NewClient(client).BrokerMetadata(ctx)
	if err != nil {
		return err
	}
	if len(metadata.Brokers) == 0 {
		return errors.New("no broker has joined the cluster")
	}
	return nil
}
