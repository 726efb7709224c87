package schema

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/sqlstate"
)

// Plan is what Apply would do.
type Plan struct {
	Database, Schema       string
	NewDatabase, NewSchema bool
	// Steps are those that the schema lacks, and First says that it lacks them all.
	Steps Migrations
	First bool
}

// Plan returns what Apply would do once the database exists, or what it would refuse. It only reads.
func (steps Migrations) Plan(ctx context.Context, on session.Session) (Plan, error) {
	state, err := readState(ctx, on)
	if failed, ok := errors.AsType[*pgconn.ConnectError](err); ok && sqlstate.Of(failed) == sqlstate.NoDatabase {
		return Plan{Database: failed.Config.Database, Schema: on.Schema, NewDatabase: true, NewSchema: true, Steps: steps, First: true}, nil
	}
	if err != nil {
		return Plan{}, err
	}
	var applied []string
	if state.hasHistory {
		applied, err = steps.applied(ctx, on)
		if err != nil {
			return Plan{}, err
		}
	}
	missing, err := steps.missing(ctx, on, applied)
	if err != nil {
		return Plan{}, err
	}
	if len(missing) > 0 && !state.mayCreate {
		return Plan{}, state.errNoRight(on.Schema)
	}
	return Plan{Database: state.database, Schema: on.Schema, NewSchema: !state.hasSchema, Steps: missing, First: len(missing) == len(steps)}, nil
}

// PlaceChanges says which of the database and the schema would be made.
func (p Plan) PlaceChanges() []string {
	var changes []string
	if p.NewDatabase {
		changes = append(changes, fmt.Sprintf("create database %q", p.Database))
	}
	if p.NewSchema {
		changes = append(changes, fmt.Sprintf("create schema %q in database %q", p.Schema, p.Database))
	}
	return changes
}

// TableChanges says what would become of the steps' tables, which it calls by the given words.
func (p Plan) TableChanges(tables string) []string {
	subject := fmt.Sprintf("%s in schema %q of database %q", tables, p.Schema, p.Database)
	switch {
	case len(p.Steps) == 0:
		return nil
	case p.First:
		return []string{"create " + subject}
	default:
		names := session.Column(p.Steps, func(m *Migration) string { return m.Name })
		return []string{fmt.Sprintf("upgrade %s (%s)", subject, strings.Join(names, ", "))}
	}
}

// state is what the catalog says of the schema.
type state struct {
	database, role        string
	hasSchema, hasHistory bool
	// mayCreate is the role's right to make tables in the schema, or the schema if that is missing.
	mayCreate bool
}

func readState(ctx context.Context, on session.Session) (state, error) {
	states, err := session.Query(ctx, on, func(s *state) []any { return []any{&s.database, &s.role, &s.hasSchema, &s.hasHistory, &s.mayCreate} }, `
		SELECT current_database()::text, current_user::text, n.oid IS NOT NULL,
			EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid AND relname = 'pinsync_migrations'),
			coalesce(has_schema_privilege(n.oid, 'CREATE'), has_database_privilege(current_database(), 'CREATE'))
		FROM (SELECT) AS one LEFT JOIN pg_namespace AS n ON n.nspname = $1`, on.Schema)
	if err != nil {
		return state{}, err
	}
	return states[0], nil
}

func (s state) errNoRight(schema string) error {
	object := fmt.Sprintf("database %q", s.database)
	if s.hasSchema {
		object = fmt.Sprintf("schema %q", schema)
	}
	return fmt.Errorf("role %q lacks CREATE on %s: grant it, or migrate as the owner", s.role, object)
}

var createTable = regexp.MustCompile(`CREATE TABLE \{schema\}\.(\w+)`)

// refuseForeignTables names the tables that steps would make, and that the schema has already.
func (steps Migrations) refuseForeignTables(ctx context.Context, on session.Session) error {
	var names []string
	for _, step := range steps {
		for _, match := range createTable.FindAllStringSubmatch(step.SQL, -1) {
			names = append(names, match[1])
		}
	}
	taken, err := session.QueryValues[string](ctx, on, `
		SELECT c.relname::text FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
		WHERE n.nspname = $1 AND c.relname = ANY($2::name[]) ORDER BY 1`, on.Schema, names)
	if err != nil || len(taken) == 0 {
		return err
	}
	return fmt.Errorf("schema %s has a table that pinsync did not make and will not touch; rename it or choose another schema: %s",
		on.Schema, strings.Join(taken, ", "))
}
