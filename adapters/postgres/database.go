package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/ports"
)

// Settings describe a host's database: where it is, its project table, and its own migration.
type Settings struct {
	// DSN is as for [Open]. A host that brings its own pool leaves it out.
	DSN    string
	Config Config

	// Set one of these three, or none for a replica with no projects. ProjectSpec describes the
	// host's own table. Projects is a store that the host has written. EncodeProject chooses the
	// built-in table, and writes its events.
	ProjectSpec   *ProjectSpec
	Projects      ProjectFactory
	EncodeProject ports.ProjectEncoder

	// MigrationSQL creates the host's own tables. Every migration runs it, in one transaction
	// after pinsync's, so it must be safe to repeat.
	MigrationSQL string
	// Migrate, if set, runs in place of MigrationSQL.
	Migrate func(context.Context, *bun.DB) error
}

// Check says what is wrong with the choice of a project table.
func (s Settings) Check() error {
	switch {
	case s.Projects != nil && s.EncodeProject != nil:
		return errors.New("set Projects or EncodeProject, not both")
	case s.ProjectSpec == nil:
		return nil
	case s.Projects != nil || s.EncodeProject != nil:
		return errors.New("ProjectSpec goes with neither Projects nor EncodeProject")
	}
	if err := s.ProjectSpec.Validate(); err != nil {
		return fmt.Errorf("project spec: %w", err)
	}
	return nil
}

// ProvideDB is [Open] with its clean-up, as wire takes it.
func ProvideDB(s Settings) (*bun.DB, func(), error) {
	if strings.TrimSpace(s.DSN) == "" {
		return nil, nil, errors.New("postgres: the DSN is not set")
	}
	db, err := Open(s.DSN)
	if err != nil {
		return nil, nil, err
	}
	return db, func() { _ = db.Close() }, nil
}

// Database is the [Store] that [Settings] describe. Its migration covers every table that they name.
type Database struct {
	*Store
	DB *bun.DB
	// Projects is the factory that the store was given, and BuiltIn or Mapped its table. Each may be nil.
	Projects ProjectFactory
	BuiltIn  *Projects
	Mapped   *MappedProjects

	settings Settings
}

// NewDatabase returns the store that s describes, on db.
func NewDatabase(db *bun.DB, s Settings) (*Database, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	d := &Database{DB: db, Projects: s.Projects, settings: s}
	switch {
	case s.EncodeProject != nil:
		d.BuiltIn = NewProjects(db, s.EncodeProject, s.Config)
		d.Projects = d.BuiltIn.In
	case s.ProjectSpec != nil:
		mapped, err := NewMappedProjects(db, *s.ProjectSpec, s.Config)
		if err != nil {
			return nil, err
		}
		d.Mapped = mapped
		d.Projects = mapped.In
	}
	d.Store = NewStore(db, d.Projects, s.Config)
	return d, nil
}

// Migrate creates the DSN's database if it is missing, migrates the store, the built-in project
// table and the host's tables, and checks that they fit.
func (d *Database) Migrate(ctx context.Context) error {
	if d.settings.DSN != "" {
		if err := CreateDatabase(ctx, d.settings.DSN); err != nil {
			return err
		}
	}
	if err := d.Store.Migrate(ctx); err != nil {
		return err
	}
	if d.BuiltIn != nil {
		if err := d.BuiltIn.Migrate(ctx); err != nil {
			return err
		}
	}
	if err := d.migrateHost(ctx); err != nil {
		return err
	}
	return d.CheckShape(ctx) // last, since the host may have just made its table
}

func (d *Database) migrateHost(ctx context.Context) error {
	switch {
	case d.settings.Migrate != nil:
		return d.settings.Migrate(ctx, d.DB)
	case d.settings.MigrationSQL != "":
		return d.DB.RunInTx(ctx, nil, d.runHostSQL)
	}
	return nil
}

// runHostSQL takes a lock first, since two hosts at once can both pass IF NOT EXISTS.
func (d *Database) runHostSQL(ctx context.Context, tx bun.Tx) error {
	if _, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock(hashtextextended('pinsync host migration', 0))"); err != nil {
		return err
	}
	_, err := tx.Tx.ExecContext(ctx, d.settings.MigrationSQL) // not through bun, which would take ? for a placeholder
	return err
}

// Pending is [Store.Pending], with the built-in project table. It knows nothing of the host's migration.
func (d *Database) Pending(ctx context.Context) ([]string, error) {
	steps, err := d.Store.Pending(ctx)
	if err != nil || d.BuiltIn == nil {
		return steps, err
	}
	ofProjects, err := d.BuiltIn.Pending(ctx)
	if err != nil {
		return nil, err
	}
	return append(steps, ofProjects...), nil
}

// MigrationSQL returns what Migrate runs on an empty database.
func (d *Database) MigrationSQL() string {
	scripts := []string{d.Store.MigrationSQL()}
	if d.BuiltIn != nil {
		scripts = append(scripts, d.BuiltIn.MigrationSQL())
	}
	if d.settings.MigrationSQL != "" {
		scripts = append(scripts, d.settings.MigrationSQL)
	}
	return strings.Join(scripts, "\n")
}
