// Package kafkawire has wire's provider set for Kafka.
package kafkawire

import (
	"github.com/google/wire"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/ports"
)

// Set makes the broker from a kafka.Config. Its clean-up closes it.
var Set = wire.NewSet(
	kafka.ProvideBroker,
	wire.Bind(new(ports.Broker), new(*kafka.Broker)),
	wire.Bind(new(ports.Publisher), new(*kafka.Broker)),
)
