// Command pinsync keeps the handbook replica and the developer dimension true to
// Kafka, and lets an operator inspect, verify and repair them.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"
)

// version is set by the linker in release builds.
var version string

const (
	exitFound  = 1
	exitFailed = 2
)

// errFound means that a command did its job and has reported something wrong.
var errFound = errors.New("found something wrong")

type cli struct {
	Settings settings         `embed:""`
	Version  kong.VersionFlag `help:"Print the version."`

	Migrate migrateCmd `cmd:"" help:"Create or upgrade the databases, schemas and tables."`
	Topics  topicsCmd  `cmd:"" help:"Check that the topics exist and that their events decode."`
	Run     runCmd     `cmd:"" help:"Consume and relay until SIGTERM."`
	Status  statusCmd  `cmd:"" help:"Show lag, rows, the outbox and dead letters."`
	Get     getCmd     `cmd:"" help:"Read replica records, projects or developer labels."`
	DLQ     dlqCmd     `cmd:"" help:"List, replay or discard dead letters." name:"dlq"`
	Verify  verifyCmd  `cmd:"" help:"Compare a copy with its topics; exit 1 on drift."`
	Rebuild rebuildCmd `cmd:"" help:"Repair what verify finds, or fill an empty copy."`
}

const description = `pinsync keeps a PostgreSQL replica of PIN's handbook and a ClickHouse dimension of its developers true to Kafka.

Every setting is a flag and a PINSYNC_* variable. A command works on the stores whose DSN is set. Exit 0: fine; 1: the command found something wrong; 2: it could not do its job.`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(execute(ctx, os.Args[1:], console{in: os.Stdin, out: os.Stdout, err: os.Stderr}))
}

func execute(ctx context.Context, args []string, con console) int {
	var c cli
	err := c.execute(ctx, args, con)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFound):
		return exitFound
	}
	fmt.Fprintln(con.err, "pinsync:", printable(oneLine(hideSecrets(err.Error()))))
	return exitFailed
}

func (c *cli) execute(ctx context.Context, args []string, con console) error {
	parser, err := kong.New(c,
		kong.Name("pinsync"), kong.Description(description), kong.Vars{"version": "pinsync " + buildVersion()},
		kong.Writers(con.out, con.err), kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true}),
		kong.Help(help),
	)
	if err != nil {
		return err
	}
	for _, flag := range parser.Model.Flags {
		// Templates set variables that have no value, and mean the default.
		if value, set := os.LookupEnv(variableOf(flag.Name)); set && value == "" {
			flag.Tag.Envs = nil
		}
	}
	command, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%w (see pinsync --help)", err)
	}
	if err := c.Settings.check(); err != nil {
		return err
	}
	command.BindTo(ctx, (*context.Context)(nil))
	return command.Run(&c.Settings, con)
}

// help keeps the many settings out of a command's own page.
func help(options kong.HelpOptions, ctx *kong.Context) error {
	if ctx.Selected() == nil {
		return kong.DefaultHelpPrinter(options, ctx)
	}
	for _, flag := range ctx.Model.Flags {
		flag.Hidden = true
	}
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	_, err := io.WriteString(ctx.Stdout, "\nRun \"pinsync --help\" for the connection and stream settings.\n")
	return err
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
