// Command pinsync-dev runs pinsync's servers on a developer's machine, publishes
// event files to them, and gives the demo and the benchmark.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/pin-chessboard/pinsync/test/stack"
)

type cli struct {
	Up      upCmd      `cmd:"" help:"Keep PostgreSQL, ClickHouse and Kafka running, and print the variables to export."`
	Publish publishCmd `cmd:"" help:"Send the events of a JSON Lines file."`
	Demo    demoCmd    `cmd:"" help:"Show what pinsync does, on servers that it starts and removes."`
	Bench   benchCmd   `cmd:"" help:"Measure pinsync run beside its baselines."`
}

// console writes results to out, and progress to err.
type console struct {
	in       io.Reader
	out, err io.Writer
}

// brokerFlag chooses the broker that a command starts.
type brokerFlag struct {
	Kafka stack.KafkaKind `env:"PINSYNC_STACK_KAFKA" enum:"kfake,apache" default:"kfake" help:"kfake, or apache, which needs Java and Maven."`
}

func main() {
	stack.RunChild()
	signal.Ignore(syscall.SIGPIPE) // a closed pipe must not keep the servers' data from being removed
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := execute(ctx, os.Args[1:], console{in: os.Stdin, out: os.Stdout, err: os.Stderr}); err != nil {
		fmt.Fprintln(os.Stderr, "pinsync-dev:", err)
		os.Exit(2)
	}
}

func execute(ctx context.Context, args []string, con console) error {
	parser, err := kong.New(new(cli),
		kong.Name("pinsync-dev"), kong.Description("Tools for working on pinsync, or with it, on one machine."),
		kong.Writers(con.out, con.err), kong.BindTo(ctx, (*context.Context)(nil)))
	if err != nil {
		return err
	}
	command, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%w (see pinsync-dev --help)", err)
	}
	return command.Run(con)
}
