package postgrescli

import (
	"context"
	"strings"

	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/ports"
)

func (r *replica) migration() part.Migration {
	return part.Migration{
		Subject:      func() string { return "schema " + r.postgres.Schema },
		SQL:          r.migrationSQL,
		Run:          func(ctx context.Context, _ bool) error { return r.migrate(ctx) },
		Pending:      func(ctx context.Context, _ bool) ([]string, error) { return r.pending(ctx) },
		RunsHostCode: r.cfg.Migrate != nil || r.cfg.MigrationSQL != "",
		Warnings:     func(ctx context.Context) ([]ports.Warning, error) { return r.store.Warnings(ctx) },
	}
}

func (r *replica) pending(ctx context.Context) ([]string, error) {
	steps, err := r.store.Pending(ctx)
	if err != nil || r.builtIn == nil {
		return steps, err
	}
	ofProjects, err := r.builtIn.Pending(ctx)
	if err != nil {
		return nil, err
	}
	return append(steps, ofProjects...), nil
}

func (r *replica) migrationSQL() string {
	scripts := []string{r.store.MigrationSQL()}
	if r.builtIn != nil {
		scripts = append(scripts, r.builtIn.MigrationSQL())
	}
	if r.cfg.MigrationSQL != "" {
		scripts = append(scripts, r.cfg.MigrationSQL)
	}
	return strings.Join(scripts, "\n")
}

func (r *replica) migrate(ctx context.Context) error {
	if err := postgres.CreateDatabase(ctx, r.dsn); err != nil {
		return err
	}
	if err := r.store.Migrate(ctx); err != nil {
		return err
	}
	if r.builtIn != nil {
		if err := r.builtIn.Migrate(ctx); err != nil {
			return err
		}
	}
	if err := r.migrateHost(ctx); err != nil {
		return err
	}
	return r.store.CheckShape(ctx) // last, since the host may have just made its table
}

func (r *replica) migrateHost(ctx context.Context) error {
	switch {
	case r.cfg.Migrate != nil:
		return r.cfg.Migrate(ctx, r.db)
	case r.cfg.MigrationSQL != "":
		return r.db.RunInTx(ctx, nil, r.runHostSQL)
	}
	return nil
}

// runHostSQL takes a lock first, since two hosts at once can both pass IF NOT EXISTS.
func (r *replica) runHostSQL(ctx context.Context, tx bun.Tx) error {
	if _, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock(hashtextextended('pinsync host migration', 0))"); err != nil {
		return err
	}
	_, err := tx.Tx.ExecContext(ctx, r.cfg.MigrationSQL) // not through bun, which would take ? for a placeholder
	return err
}
