package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/ports"
)

// configCommand is the one command that reads no config file.
const configCommand = "config"

type configCmd struct{}

func (c *configCmd) Help() string {
	return "It needs only the DSNs and the schema, and reads no config file. With its output, another shell can operate every stream."
}

func (c *configCmd) Run(ctx context.Context, sys *system, con console) error {
	if err := sys.requireStores(); err != nil {
		return err
	}
	var file configfile.Writer
	for _, store := range sys.plan.Stores {
		if !sys.isOpen(store) {
			fmt.Fprintf(con.err, "%s is left out: %v\n", store.Flags.Title, errNoDSN(store))
			continue
		}
		sections, err := recordedSections(ctx, store)
		if err != nil {
			return err
		}
		if len(sections) == 0 {
			fmt.Fprintf(con.err, "%s: no definition is recorded yet; the first `%s run` records it\n", printable(store.String()), con.program)
		}
		for _, section := range sections {
			sys.writeSection(&file, section)
		}
	}
	text, err := file.Text()
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(con.out, text)
	return err
}

// recordedSections returns an open store's definitions, by name.
func recordedSections(ctx context.Context, store *part.Store) ([]definition.Section, error) {
	records, err := store.Definitions(ctx)
	if err != nil && !errors.Is(err, ports.ErrNotMigrated) {
		return nil, fmt.Errorf("%s: %w", store.Flags.Title, err)
	}
	var sections []definition.Section
	for _, record := range records {
		if record.Definition != nil {
			sections = append(sections, definition.Section{Name: record.Section, Definition: record.Definition})
		}
	}
	slices.SortFunc(sections, func(a, b definition.Section) int { return strings.Compare(a.Name, b.Name) })
	return sections, nil
}

// writeSection leaves out what this program would refuse in its config file.
func (sys *system) writeSection(file *configfile.Writer, section definition.Section) {
	known := slices.ContainsFunc(sys.plan.Sections(), func(key configfile.Key) bool { return key.String() == section.Name })
	declarable := sys.plan.DeclaresListed && strings.HasPrefix(section.Name, definition.DimensionPrefix)
	if !known && !declarable {
		file.Comment("%s is left out, since this program has no such stream", section.Name)
		return
	}
	file.Add(section)
	if section.Name == definition.Handbook && sys.plan.OwnProjects {
		file.OmitProjects()
	}
}
