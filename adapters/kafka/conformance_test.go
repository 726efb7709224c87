package kafka_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/goleak"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports/porttest"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m, func() error { return goleak.Find() }) }

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func newBroker(t *testing.T, cfg kafka.Config) *kafka.Broker {
	t.Helper()
	if cfg.Brokers == nil {
		cfg.Brokers = stacktest.Kafka(t).Brokers()
	}
	broker, err := kafka.NewBroker(cfg)
	must(t, err)
	t.Cleanup(broker.Close)
	return broker
}

func newTopic(t *testing.T, broker *kafka.Broker, spec kafka.TopicSpec) string {
	t.Helper()
	spec.Name = stacktest.Name(t)
	_, err := broker.CreateTopic(t.Context(), spec)
	must(t, err)
	return spec.Name
}

// newClient returns a client of another program.
func newClient(t *testing.T, opts ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append(opts, kgo.SeedBrokers(stacktest.Kafka(t).Brokers()...), kgo.DisableClientMetrics())...)
	must(t, err)
	t.Cleanup(client.Close)
	return client
}

func expire(t *testing.T, topic string, index int32, before int64) {
	t.Helper()
	offsets := kadm.Offsets{}
	offsets.AddOffset(topic, index, before, -1)
	deleted, err := kadm.NewClient(newClient(t)).DeleteRecords(t.Context(), offsets)
	must(t, err)
	must(t, deleted.Error())
}

func newFixture(t *testing.T) porttest.BrokerFixture {
	t.Helper()
	broker := newBroker(t, kafka.Config{})
	return porttest.BrokerFixture{Broker: broker, NewTopic: func(partitions int) string {
		return newTopic(t, broker, kafka.TopicSpec{Partitions: int32(partitions)})
	}}
}

func TestBroker(t *testing.T) { porttest.Broker(t, newFixture) }

func TestRetention(t *testing.T) {
	porttest.Retention(t, func(t *testing.T) porttest.RetentionFixture {
		t.Helper()
		return porttest.RetentionFixture{BrokerFixture: newFixture(t), Expire: func(p event.Partition, before int64) {
			expire(t, p.Topic, p.Index, before)
		}}
	})
}

func TestTransactions(t *testing.T) {
	porttest.Transactions(t, func(t *testing.T) porttest.TransactionFixture {
		t.Helper()
		return porttest.TransactionFixture{BrokerFixture: newFixture(t), Begin: func(m event.Message) func() {
			producer := newClient(t, kgo.TransactionalID(m.Topic))
			must(t, producer.BeginTransaction())
			must(t, producer.ProduceSync(t.Context(), &kgo.Record{Topic: m.Topic, Value: m.Value, Timestamp: m.Timestamp}).FirstErr())
			return func() { must(t, producer.EndTransaction(t.Context(), kgo.TryCommit)) }
		}}
	})
}
