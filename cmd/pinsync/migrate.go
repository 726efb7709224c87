package main

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
)

type migrateCmd struct {
	Print bool `help:"Print the SQL for empty databases and change nothing."`
}

func (c *migrateCmd) Help() string {
	return "It is safe to run twice, or from two hosts at once, and needs no broker."
}

func (c *migrateCmd) Run(ctx context.Context, s *settings, con console) error {
	st, cleanup, err := injectStores(s)
	if err != nil {
		return err
	}
	defer cleanup()

	if pg := st.chessboard; pg != nil && c.Print {
		fmt.Fprintf(con.out, "-- PostgreSQL\n%s\n%s\n", pg.replica.MigrationSQL(), pg.projects.MigrationSQL())
	} else if pg != nil {
		if err := pg.migrate(ctx); err != nil {
			return fmt.Errorf("PostgreSQL: %w", err)
		}
		fmt.Fprintf(con.out, "PostgreSQL: schema %s is up to date\n", printable(s.Postgres.Schema))
	}

	if ch := st.developers; ch != nil && c.Print {
		fmt.Fprintf(con.out, "-- ClickHouse\n%s\n", ch.MigrationSQL())
	} else if ch != nil {
		if err := ch.Migrate(ctx); err != nil {
			return fmt.Errorf("ClickHouse: %w", err)
		}
		fmt.Fprintln(con.out, "ClickHouse: dim_developer is up to date")
	}
	return nil
}

func (c *chessboard) migrate(ctx context.Context) error {
	if err := postgres.CreateDatabase(ctx, c.dsn); err != nil {
		return err
	}
	if err := c.replica.Migrate(ctx); err != nil {
		return err
	}
	return c.projects.Migrate(ctx)
}
