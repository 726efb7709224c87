// Package kafka implements ports.Broker with franz-go.
package kafka

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/ports"
)

const clientID = "pinsync"

// Config configures a Broker. Only Brokers is needed.
type Config struct {
	// Brokers are the seeds, as host:port; default 127.0.0.1:9092.
	Brokers []string
	// Murmur2 partitions keys as Java producers do. The default is CRC32, as in
	// librdkafka and .NET. All producers of a topic must agree, or a key's events
	// lose their order.
	Murmur2 bool
	// Timeout bounds each call, but not the time that a quota holds a read back; default 10 s.
	Timeout time.Duration
	// SessionTimeout is how long a dead member keeps its partitions; default 10 s.
	SessionTimeout time.Duration
	// MaxBatchBytes is the most that one record batch may inflate to; default 16 MiB.
	// A larger one holds up its partition, and Publish writes none. A batch is held
	// whole, several times over, so raise the memory limit with it.
	MaxBatchBytes int
	// Options, such as TLS, SASL and hooks, go to every client: one for calls, and
	// one for each subscription. They cannot override what the guarantees rest on:
	// isolation, offset resets, the assignor, commits, acknowledgements and the size of a fetch.
	Options []kgo.Opt
	Logger  *slog.Logger // default slog.Default()
}

// Broker is a Kafka cluster. It is safe for concurrent use. Its consumers share one memory budget,
// so give all the streams of a process the same Broker.
type Broker struct {
	cfg    Config
	client *kgo.Client
	admin  *kadm.Client
	dials  *dials

	throttle  throttle
	readAhead readAhead
	budget    budget
}

var _ ports.Broker = (*Broker)(nil)

// WithDefaults returns cfg with the default of each limit, and of the logger, that it leaves out.
func (cfg Config) WithDefaults() Config {
	cfg.Timeout = cmp.Or(cfg.Timeout, 10*time.Second)
	cfg.SessionTimeout = cmp.Or(cfg.SessionTimeout, 10*time.Second)
	cfg.MaxBatchBytes = cmp.Or(cfg.MaxBatchBytes, 16<<20)
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	return cfg
}

func (cfg Config) check() error {
	const cure = "make it positive, or 0 for the default"
	switch {
	case cfg.Timeout < 0:
		return fmt.Errorf("kafka.Config.Timeout is %s: %s", cfg.Timeout, cure)
	case cfg.SessionTimeout < 0:
		return fmt.Errorf("kafka.Config.SessionTimeout is %s: %s", cfg.SessionTimeout, cure)
	case cfg.MaxBatchBytes < 0:
		return fmt.Errorf("kafka.Config.MaxBatchBytes is %d: %s", cfg.MaxBatchBytes, cure)
	}
	return nil
}

// NewBroker returns a Broker, which connects on first use.
func NewBroker(cfg Config) (*Broker, error) {
	if err := cfg.check(); err != nil {
		return nil, err
	}
	cfg = cfg.WithDefaults()
	hasher := kgo.SaramaHasher(crc32.ChecksumIEEE) // despite its name, librdkafka's
	if cfg.Murmur2 {
		hasher = nil
	}
	dials := new(dials)
	client, err := cfg.newClient(
		[]kgo.Opt{kgo.RecordPartitioner(kgo.StickyKeyPartitioner(hasher)), kgo.ProducerLinger(0), kgo.WithHooks(dials)},
		kgo.RequiredAcks(kgo.AllISRAcks()),
		// Publish sizes its own batches, and leaves judging a message to the broker.
		kgo.ProducerBatchMaxBytes(maxMessageBytes),
		kgo.MaxDecompressBatchBytes(cfg.MaxBatchBytes),
		// Otherwise a message in flight outlives its deadline. A resend is harmless.
		kgo.AllowIdempotentProduceCancellation(),
	)
	if err != nil {
		return nil, err
	}
	return &Broker{cfg: cfg, client: client, admin: kadm.NewClient(client), dials: dials}, nil
}

// ProvideBroker is [NewBroker] with its clean-up, as wire takes it.
func ProvideBroker(cfg Config) (*Broker, func(), error) {
	broker, err := NewBroker(cfg)
	if err != nil {
		return nil, nil, err
	}
	return broker, broker.Close, nil
}

// Close releases the connections. Call it after every Run has returned.
func (b *Broker) Close() { b.client.Close() }

// newClient puts the host's options after the defaults and before the fixed ones.
func (cfg Config) newClient(defaults []kgo.Opt, fixed ...kgo.Opt) (*kgo.Client, error) {
	common := []kgo.Opt{
		kgo.ClientID(clientID),
		kgo.DisableClientMetrics(),
		kgo.MetadataMinAge(250 * time.Millisecond),
		kgo.MetadataMaxAge(20 * time.Second), // a new partition is read within the promised minute
	}
	if len(cfg.Brokers) > 0 {
		common = append(common, kgo.SeedBrokers(cfg.Brokers...))
	}
	client, err := kgo.NewClient(slices.Concat(common, defaults, cfg.Options, fixed)...)
	if err != nil {
		return nil, fmt.Errorf("kafka: %w", err)
	}
	return client, nil
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}
