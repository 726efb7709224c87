package memory_test

import (
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports/porttest"
)

func TestRetention(t *testing.T) {
	porttest.Retention(t, func(*testing.T) porttest.RetentionFixture {
		broker := memory.NewBroker()
		return porttest.RetentionFixture{
			BrokerFixture: porttest.BrokerFixture{Broker: broker, NewTopic: func(partitions int) string {
				name := uuid.NewString()
				broker.CreateTopic(name, partitions)
				return name
			}},
			Expire: func(p event.Partition, before int64) { broker.Expire(p.Topic, p.Index, before) },
		}
	})
}
