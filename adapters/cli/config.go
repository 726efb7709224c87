package cli

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
)

// plan reads the config file, and then has each part add itself to the plan.
func (p Program) plan(args []string) (*part.Plan, error) {
	plan, err := p.planWith(configName(args))
	if err != nil && slices.ContainsFunc(args, func(arg string) bool { return arg == "--help" || arg == "-h" || arg == "--version" }) {
		return p.planWith("") // a mistake in the file must not hide the help
	}
	return plan, err
}

func (p Program) planWith(configName string) (*part.Plan, error) {
	file, err := configfile.Load(configName)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, setting.Bad("config", "%w", err)
	} else if err != nil {
		return nil, err
	}
	plan, err := part.NewPlan(p.Name, p.Version, file, p.Parts)
	if err != nil {
		return nil, err
	}
	if plan.Broker == nil || len(plan.Streams) == 0 {
		return nil, errors.New("the program's Parts must hold a broker and a stream")
	}
	var sections []configfile.Key
	for _, st := range plan.Streams {
		sections = append(sections, st.Section)
	}
	if plan.Outbox != nil {
		sections = append(sections, configfile.OutboxKey)
	}
	return plan, file.CheckSections(sections)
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
