package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/adapters/internal/version"
)

// Part is a piece of a [Program], with its settings: a broker, a replica, a
// dimension. The zero Part adds nothing.
type Part = part.Part

// Program is a binary with the operator's commands. Whatever its name, every
// setting is a flag and a PINSYNC_* variable.
type Program struct {
	// Name is the binary's, for help, hints and traces; default that of os.Args[0].
	Name string
	// Version defaults to that of the main module.
	Version string
	// Description opens the help.
	Description string
	// Parts must hold a broker and a stream. Results list the streams in this order.
	Parts []Part

	Stdin  io.Reader // default os.Stdin
	Stdout io.Writer // takes results; default os.Stdout
	Stderr io.Writer // takes logs, progress and errors; default os.Stderr
}

const (
	exitFound  = 1
	exitFailed = 2
)

// errFound means that a command did its job and has reported something wrong.
var errFound = errors.New("found something wrong")

// Main runs the command in os.Args, as [Program.Run] does. SIGINT or SIGTERM stops
// it in good order, and a second signal ends the process at once.
func (p Program) Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	return p.Run(ctx, os.Args[1:]...)
}

// Run runs one command until it is done or ctx ends, and returns the exit code:
// 0, 1 if the command found something wrong, or 2 if it could not do its job.
func (p Program) Run(ctx context.Context, args ...string) int {
	p.Name = cmp.Or(p.Name, filepath.Base(os.Args[0]))
	p.Version = cmp.Or(p.Version, version.Program())
	con := newConsole(p)

	err := p.run(ctx, args, con)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFound):
		return exitFound
	}
	fmt.Fprintln(con.err, p.Name+":", printable(oneLine(con.explain(err))))
	return exitFailed
}

func (p Program) run(ctx context.Context, args []string, con console) error {
	sys, command, err := p.prepare(args, con)
	if errors.Is(err, errAnswered) {
		return nil
	}
	if err != nil {
		return err
	}
	defer sys.close()
	sys.log, err = newLogger(&sys.settings, con)
	if err != nil {
		return err
	}
	sys.warnOfUnknownVariables(ctx, command.Selected().Name == "run")
	command.BindTo(ctx, (*context.Context)(nil))
	return command.Run(sys, con)
}

// prepare returns the command that args choose, and the system with its settings.
func (p Program) prepare(args []string, con console) (*system, *kong.Context, error) {
	parse := func(plan *part.Plan) (*system, *kong.Context, error) {
		sys := &system{plan: plan, con: con, settings: newProcessSettings()}
		command, err := sys.parse(p.Description, args)
		return sys, command, err
	}
	// The command that replaces a stale or broken file must not depend on it.
	if slices.Contains(args, configCommand) {
		plan, err := p.planWith("")
		if err != nil {
			return nil, nil, err
		}
		sys, command, err := parse(plan)
		if errors.Is(err, errAnswered) || command != nil && command.Command() == configCommand {
			return sys, command, err
		}
	}
	plan, err := p.plan(args)
	if err != nil {
		return nil, nil, err
	}
	return parse(plan)
}

// plan reads the config file, and then has each part add itself to the plan.
func (p Program) plan(args []string) (*part.Plan, error) {
	plan, err := p.planWith(configName(args))
	if err != nil && slices.ContainsFunc(args, asksForHelp) {
		return p.planWith("") // a mistake in the file must not hide the help
	}
	return plan, err
}

func asksForHelp(arg string) bool { return arg == "--help" || arg == "-h" || arg == "--version" }

func (p Program) planWith(configName string) (*part.Plan, error) {
	file, err := configfile.Load(configName)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, setting.Bad("config", "%w", err)
	}
	if err != nil {
		return nil, err
	}
	plan, err := part.NewPlan(p.Name, p.Version, file, p.Parts)
	if err != nil {
		return nil, err
	}
	if plan.Broker == nil || len(plan.Streams) == 0 {
		return nil, errors.New("the program's Parts must hold a broker and a stream")
	}
	return plan, file.CheckSections(plan.Sections())
}

// configName finds --config ahead of the parser, since the file decides which flags there are.
func configName(args []string) string {
	name := os.Getenv(setting.Variable("config"))
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if value, ok := strings.CutPrefix(arg, "--config="); ok {
			name = value
		} else if arg == "--config" && i+1 < len(args) {
			name = args[i+1]
		}
	}
	return name
}
