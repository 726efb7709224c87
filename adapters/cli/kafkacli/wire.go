//go:build wireinject

package kafkacli

import (
	"github.com/google/wire"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/adapters/wiring/kafkawire"
	"github.com/pin-chessboard/pinsync/ports"
)

func injectBroker(kafka.Config) (ports.Broker, func(), error) {
	panic(wire.Build(kafkawire.Set))
}
