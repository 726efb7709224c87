// Command pinsync keeps the handbook replica and the developer dimension true to
// Kafka, and lets an operator inspect, verify and repair them.
//
// Each of its parts opens its server and builds its streams with injectors that wire
// generates from the provider sets in adapters/wiring.
package main

import (
	"os"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/cli/clickhousecli"
	"github.com/pin-chessboard/pinsync/adapters/cli/kafkacli"
	"github.com/pin-chessboard/pinsync/adapters/cli/otlpcli"
	"github.com/pin-chessboard/pinsync/adapters/cli/postgrescli"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
)

func main() { os.Exit(program().Main()) }

func program() cli.Program {
	return cli.Program{
		Name:        "pinsync",
		Description: "pinsync keeps a PostgreSQL replica of PIN's handbook and a ClickHouse dimension of its developers true to Kafka.",
		Parts: []cli.Part{
			kafkacli.Broker(),
			postgrescli.Replica(postgrescli.Config{EncodeProject: jsoncodec.EncodeProject}),
			clickhousecli.Developers(clickhousecli.DevelopersConfig{}),
			clickhousecli.Listed(),
			otlpcli.Tracing(),
		},
	}
}
