package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/domain/definition"
)

type migrateCmd struct {
	Print       bool `help:"Print the SQL for empty databases and change nothing." xor:"check,adopt,reconfigure"`
	Check       bool `help:"Say what migrate and run would do, and change nothing; exit 1 if they would refuse." xor:"check"`
	Adopt       bool `help:"Take over each stream's consumer group, and a dimension's table, from another program." xor:"adopt"`
	Reconfigure bool `help:"Record this shell's definitions in place of the stored ones." xor:"reconfigure"`
}

func (c *migrateCmd) Help() string {
	return "It is safe to run twice, or from two hosts at once. Only --check needs a broker."
}

func (c *migrateCmd) Run(ctx context.Context, sys *system, con console) error {
	if err := sys.requireStores(); err != nil {
		return err
	}
	if c.Print {
		printSQL(con, sys.stores)
		return nil
	}
	if c.Check {
		if err := sys.openBroker(); err != nil {
			return err
		}
	}
	built, err := sys.build(nil, nil)
	if err != nil {
		return err
	}
	differences, err := built.differences(ctx)
	if err != nil {
		return err
	}

	forgotten := slices.IndexFunc(differences, sys.mayBeForgotten)
	switch {
	case c.Reconfigure && forgotten >= 0:
		return setting.Bad("config", "no config file is named, and %s: name the file or, if the change is meant, name an empty file", differences[forgotten])
	case c.Check:
		return c.check(ctx, sys, built.streams, differences)
	case len(differences) > 0 && !c.Reconfigure:
		return &definition.Mismatch{Differences: differences}
	default:
		return c.migrate(ctx, sys, built.streams, differences)
	}
}

// mayBeForgotten reports whether a difference could come from a forgotten config file: none is
// named, and no flag, variable or Go code asks for the change.
func (sys *system) mayBeForgotten(d definition.Difference) bool {
	switch {
	case sys.plan.File.Name != "", definition.IsGoCode(d.Own):
		return false
	case sys.plan.OwnProjects && strings.HasPrefix(d.Key, configfile.ProjectsKey.String()):
		return false
	case d.Own == "":
		return !definition.IsGoCode(d.Stored)
	default:
		return !slices.Contains(sys.given, d.Own)
	}
}

func (c *migrateCmd) migrate(ctx context.Context, sys *system, streams []stream, differences []definition.Difference) error {
	con := sys.con
	for _, difference := range differences {
		con.say("%s", difference)
	}

	for _, store := range sys.stores {
		for _, m := range store.Migrations {
			if err := c.apply(ctx, con, store, m); err != nil {
				return fmt.Errorf("%s: %w", store.Flags.Title, err)
			}
		}
	}
	for _, st := range streams {
		if err := c.claim(ctx, con, st); err != nil {
			return fmt.Errorf("%s: %w", st.Name(), err)
		}
	}
	return nil
}

func printSQL(con console, stores []*part.Store) {
	for _, store := range stores {
		fmt.Fprintln(con.out, "--", store.Flags.Title)
		for _, m := range store.Migrations {
			fmt.Fprintln(con.out, m.SQL())
		}
	}
}

func (c *migrateCmd) apply(ctx context.Context, con console, store *part.Store, m part.Migration) error {
	// Only Run decides what to refuse, since another migrate may be changing what Pending reads.
	steps, unknown := m.Pending(ctx, c.Adopt)
	if len(steps) > 0 {
		con.say("%s: migrating %s", store, m.Subject())
	}
	for _, step := range steps {
		con.say("  %s", step)
	}
	if err := m.Run(ctx, c.Adopt); err != nil {
		return err
	}
	if len(steps) == 0 && unknown == nil {
		con.say("%s: %s is up to date", store, m.Subject())
	} else {
		con.say("%s: %s is migrated", store, m.Subject())
	}
	if m.RunsHostCode {
		con.say("%s: the program's own migration has run", store)
	}

	warnings, err := m.Warnings(ctx)
	for _, warning := range warnings {
		fmt.Fprintf(con.err, "%s: warning: %s\n", store.Flags.Title, printable(warning.Text))
	}
	return err
}

// claim records what the flags ask for, in a store that is migrated.
func (c *migrateCmd) claim(ctx context.Context, con console, st stream) error {
	if c.Reconfigure {
		differences, err := st.Reconfigure(ctx)
		if err != nil {
			return err
		}
		con.say("%s: %s", st.Name(), con.reconfigured(st.Name(), differences))
	}
	if c.Adopt {
		if err := st.AdoptGroup(ctx); err != nil {
			return err
		}
		con.say("%s: adopted the consumer group %q; run takes it once no other program is in it", st.Name(), st.Group())
	}
	return nil
}
