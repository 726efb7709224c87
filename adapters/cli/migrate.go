package cli

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
)

type migrateCmd struct {
	Print bool `help:"Print the SQL for empty databases and change nothing." xor:"mode"`
	Adopt bool `help:"Take over a dimension's table that someone else made, if its shape fits." xor:"mode"`
}

func (c *migrateCmd) Help() string {
	return "It is safe to run twice, or from two hosts at once, and needs no broker."
}

func (c *migrateCmd) Run(ctx context.Context, sys *system, con console) error {
	if err := sys.requireStores(); err != nil {
		return err
	}
	for _, store := range sys.stores {
		server := store.Flags.Title
		if c.Print {
			fmt.Fprintln(con.out, "--", server)
		}
		for _, m := range store.Migrations {
			if c.Print {
				fmt.Fprintln(con.out, m.SQL())
			} else if err := c.apply(ctx, con, server, m); err != nil {
				return fmt.Errorf("%s: %w", server, err)
			}
		}
	}
	return nil
}

func (c *migrateCmd) apply(ctx context.Context, con console, server string, m part.Migration) error {
	run := m.Run
	if c.Adopt && m.Adopt != nil {
		run = m.Adopt
	}
	if err := run(ctx); err != nil {
		return err
	}
	fmt.Fprintf(con.out, "%s: %s is up to date\n", server, printable(m.Subject()))
	warnings, err := m.Warnings(ctx)
	for _, warning := range warnings {
		fmt.Fprintf(con.err, "%s: warning: %s\n", server, printable(warning.Text))
	}
	return err
}
