package postgres

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/projects"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// Projects is the built-in project table, for a host that has none of its own.
type Projects struct {
	pool  session.Pool
	table *projects.BuiltIn
}

// NewProjects returns the built-in table, whose events encode writes.
func NewProjects(db *bun.DB, encode ports.ProjectEncoder, cfg Config) *Projects {
	pool := cfg.pool(db)
	return &Projects{pool, projects.NewBuiltIn(pool.Schema, projectMigrations, encode)}
}

// In is the table's ProjectFactory. A store that has it joins transactions of every kind, and
// app.SaveProject works on it.
func (p *Projects) In(tx bun.Tx) ports.ProjectStore { return projects.In(p.table, tx, p.pool.Config) }

// Get returns the projects that exist among ids, in id order.
func (p *Projects) Get(ctx context.Context, ids ...project.ID) ([]project.Project, error) {
	return p.table.Get(ctx, p.pool.Session, ids...)
}

// Payload returns what an event of the project would carry now, or project.ErrNotFound.
func (p *Projects) Payload(ctx context.Context, id project.ID) ([]byte, error) {
	return p.table.Payload(ctx, p.pool.Session, id)
}

// Pending is [Store.Pending] for the project table. It leaves the database and the schema to that.
func (p *Projects) Pending(ctx context.Context) ([]string, error) {
	plan, err := projectMigrations.Plan(ctx, p.pool.Session)
	if err != nil {
		return nil, err
	}
	return plan.TableChanges("the built-in project table"), nil
}

// Migrate creates or upgrades the project table, on the terms of [Store.Migrate].
func (p *Projects) Migrate(ctx context.Context) error { return projectMigrations.Apply(ctx, p.pool) }

// MigrationSQL returns what Migrate runs on an empty database.
func (p *Projects) MigrationSQL() string { return projectMigrations.Script(p.pool.Config) }

// CheckShape checks the project table alone, on the terms of [Store.CheckShape].
func (p *Projects) CheckShape(ctx context.Context) error {
	return p.table.CheckShape(ctx, p.pool.Session)
}
