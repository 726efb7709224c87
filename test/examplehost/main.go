// Command examplehost is a small service that embeds pinsync, written as another team would write
// it. Its HTTP API saves projects and their prices in a table of its own, and lists cities for a
// form. It keeps a dimension, dim_project, from the events that it publishes. docs/embedding.md quotes it.
//
// "examplehost serve" runs the service. Any other command is one of pinsync's, for the same tables.
package main

import (
	"context"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/cli/clickhousecli"
	"github.com/pin-chessboard/pinsync/adapters/cli/kafkacli"
	"github.com/pin-chessboard/pinsync/adapters/cli/postgrescli"
	"github.com/pin-chessboard/pinsync/adapters/telemetry"
)

func main() {
	if !slices.Equal(os.Args[1:], []string{"serve"}) {
		os.Exit(commands().Main())
	}
	if err := serve(); err != nil {
		slog.Error("failed", "error", err)
		os.Exit(1)
	}
}

func serve() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	settings, err := readSettings(os.Getenv)
	if err != nil {
		return err
	}
	settings.Streams.Observer, err = telemetry.NewObserver(telemetry.Config{Registerer: prometheus.DefaultRegisterer})
	if err != nil {
		return err
	}
	host, cleanup, err := newHost(settings)
	if err != nil {
		return err
	}
	defer cleanup()
	if err := host.Service.Migrate(ctx); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", settings.Addr)
	if err != nil {
		return err
	}
	slog.Info("serving", "addr", listener.Addr())
	return host.Run(ctx, listener)
}

func commands() cli.Program {
	return cli.Program{Name: "examplehost", Parts: []cli.Part{
		kafkacli.Broker(),
		postgrescli.Replica(postgrescli.Config{ProjectSpec: &projectSpec, MigrationSQL: schema}),
		clickhousecli.Dimension(clickhousecli.Config[projectRow]{Name: "project", Table: dimProjectSpec, Read: readProjectRow}),
	}}
}
