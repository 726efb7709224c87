package cli

import (
	"context"
	"fmt"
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
				continue
			}
			if c.Adopt && m.Adopt != nil {
				m.Run = m.Adopt
			}
			if err := m.Run(ctx); err != nil {
				return fmt.Errorf("%s: %w", server, err)
			}
			fmt.Fprintf(con.out, "%s: %s is up to date\n", server, printable(m.Subject()))
			if m.Warning == nil {
				continue
			}
			if warning, err := m.Warning(ctx); err != nil {
				return fmt.Errorf("%s: %w", server, err)
			} else if warning != "" {
				fmt.Fprintf(con.err, "%s: warning: %s\n", server, printable(warning))
			}
		}
	}
	return nil
}
