// Command examplehost is a small service that embeds pinsync, written as another
// team would write it. It has its own project table and event payload, saves
// projects in its own transactions, and keeps a dimension of its own, dim_project,
// from the events that it publishes. docs/embedding.md quotes it.
//
// It shows both ways to embed: main has the operator's commands over those tables,
// and Host runs the same streams inside a service's own process.
package main

import (
	"os"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/cli/clickhousecli"
	"github.com/pin-chessboard/pinsync/adapters/cli/kafkacli"
	"github.com/pin-chessboard/pinsync/adapters/cli/postgrescli"
)

func main() {
	program := cli.Program{Name: "examplehost", Parts: []cli.Part{
		kafkacli.Broker(),
		postgrescli.Replica(postgrescli.Config{ProjectSpec: &projectSpec, MigrationSQL: schema}),
		clickhousecli.Dimension(clickhousecli.Config[projectRow]{
			Name: "project", Table: dimProjectSpec, Read: readProjectRow,
		}),
	}}
	os.Exit(program.Main())
}
