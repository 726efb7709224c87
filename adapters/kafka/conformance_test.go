package kafka_test

import (
	"testing"

	"go.uber.org/goleak"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/ports/porttest"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m, func() error { return goleak.Find() }) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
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

func TestBroker(t *testing.T) {
	porttest.Broker(t, func(t *testing.T) porttest.BrokerFixture {
		t.Helper()
		broker := newBroker(t, kafka.Config{})
		return porttest.BrokerFixture{Broker: broker, NewTopic: func(partitions int) string {
			return newTopic(t, broker, kafka.TopicSpec{Partitions: int32(partitions)})
		}}
	})
}
