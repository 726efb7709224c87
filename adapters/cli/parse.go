package cli

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
)

type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Migrate migrateCmd `cmd:"" help:"Create or upgrade the databases, schemas and tables."`
	Config  configCmd  `cmd:"" help:"Print the stored definitions as a config file."`
	Topics  topicsCmd  `cmd:"" help:"Check that the topics exist and that their events decode."`
	Run     runCmd     `cmd:"" help:"Consume and relay until SIGTERM."`
	Status  statusCmd  `cmd:"" help:"Show lag, rows, the outbox and dead letters."`
	Get     getCmd     `cmd:"" help:"Read replica records, projects or the rows of a dimension."`
	Explain explainCmd `cmd:"" help:"Show a row, its events, and what became of each."`
	DLQ     dlqCmd     `cmd:"" help:"List, replay or discard dead letters." name:"dlq"`
	Skip    skipCmd    `cmd:"" help:"Have the consumer dead-letter one stuck event and go on."`
	Verify  verifyCmd  `cmd:"" help:"Compare the copies with their topics; exit 1 on drift."`
	Rebuild rebuildCmd `cmd:"" help:"Repair what verify finds, or fill an empty copy."`
}

const usageNote = `Every setting is a flag and a PINSYNC_* variable. A command works on the stores whose DSN is set. Exit 0: fine; 1: the command found something wrong; 2: it could not do its job.`

// errAnswered means that --help or --version has left nothing to do.
var errAnswered = errors.New("answered")

// parse fills in and checks the settings, and returns the command that args choose.
func (sys *system) parse(description string, args []string) (*kong.Context, error) {
	var answered bool
	options := []kong.Option{
		kong.Name(sys.plan.Name), kong.Description(strings.TrimSpace(description + "\n\n" + usageNote)), sys.helpVars(),
		kong.Writers(sys.con.out, sys.con.err), kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true}),
		kong.Help(help), kong.Exit(func(int) { answered = true }),
	}
	for _, f := range sys.flags() {
		prefix := strings.TrimPrefix(f.Prefix+"-", "-")
		tags := fmt.Sprintf(`prefix:%q envprefix:%q group:%q`, prefix, setting.Variable(prefix), f.Title)
		options = append(options, kong.Embed(f.Values, tags))
	}
	parser, err := kong.New(new(commands), options...)
	if err != nil {
		return nil, err
	}
	refuseBlanks(parser.Model.Node)
	seen := map[string]bool{}
	for _, flag := range parser.Model.Flags {
		if seen[flag.Name] {
			return nil, fmt.Errorf("two of the program's Parts have the setting --%s", flag.Name)
		}
		seen[flag.Name] = true
		sys.variables = append(sys.variables, flag.Envs...)
		takeDefault(flag)
		// Deployment templates leave variables empty to mean the default.
		if value, set := os.LookupEnv(setting.Variable(flag.Name)); set && value == "" {
			flag.Tag.Envs = nil
		}
	}
	command, err := parser.Parse(args)
	switch {
	case answered:
		return nil, errAnswered
	case err != nil:
		return nil, fmt.Errorf("%w (see %s --help)", err, sys.plan.Name)
	}
	sys.given = givenTexts(command)
	return command, sys.checkSettings()
}

// givenTexts returns the values of the text settings that a flag or a variable has set.
func givenTexts(command *kong.Context) []string {
	var texts []string
	for _, flag := range command.Model.Flags {
		inArgs := slices.ContainsFunc(command.Path, func(p *kong.Path) bool { return p.Flag == flag })
		inEnv := os.Getenv(setting.Variable(flag.Name)) != ""
		if flag.Target.Kind() == reflect.String && (inArgs || inEnv) {
			texts = append(texts, flag.Target.String())
		}
	}
	return texts
}

// takeDefault makes the value that a setting holds before parsing its default, which the
// help then shows. So each default is written once, in the library.
func takeDefault(flag *kong.Flag) {
	if flag.Target.IsZero() {
		return
	}
	flag.HasDefault = true
	flag.Default = fmt.Sprint(flag.Target.Interface())
}

// helpVars returns what ${...} stands for in the commands' tags.
func (sys *system) helpVars() kong.Vars {
	return kong.Vars{
		"program": sys.plan.Name, "version": sys.plan.Name + " " + sys.plan.Version,
		"streams": listWithOr(sys.streamNames()), "runnable": strings.Join(sys.runnableNames(), ", "),
		"kinds": listWithOr(namesOf(sys.kinds())), "explainable": listWithOr(namesOf(sys.explainableKinds())),
	}
}

// listWithOr returns "a, b or c".
func listWithOr(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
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
	_, err := fmt.Fprintf(ctx.Stdout, "\nRun \"%s --help\" for the connection and stream settings.\n", ctx.Model.Name)
	return err
}

var errBlank = errors.New("a value is empty, as when a shell variable is not set")

// refuseBlanks makes a blank value an error in each flag and argument of the commands
// beneath parent. A filter that counted as absent would widen its command to everything.
func refuseBlanks(parent *kong.Node) {
	for _, command := range parent.Children {
		for _, flag := range command.Flags {
			if !flag.IsBool() {
				flag.Mapper = notBlank{flag.Mapper}
			}
		}
		for _, argument := range command.Positional {
			argument.Mapper = notBlank{argument.Mapper}
		}
		refuseBlanks(command)
	}
}

// notBlank looks at the words that a mapper takes, since the decoded value no longer
// shows whether one was empty.
type notBlank struct{ kong.Mapper }

func (m notBlank) Decode(ctx *kong.DecodeContext, target reflect.Value) error {
	words := slices.Clone(ctx.Scan.PeekAll())
	err := m.Mapper.Decode(ctx, target)
	taken := words[:len(words)-ctx.Scan.Len()]
	for _, word := range taken {
		values := []string{word.String()}
		if ctx.Value.IsSlice() {
			values = strings.Split(word.String(), ",")
		}
		if slices.ContainsFunc(values, isBlank) {
			return errBlank
		}
	}
	return err
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
