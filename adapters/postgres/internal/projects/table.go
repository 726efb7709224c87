// Package projects refreshes the names in a table of projects: the built-in one, one that
// is mapped, or a host's own store, to which it lends the transaction.
package projects

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// pageRows is how many projects, with their events, a refresh holds at a time.
const pageRows = 2000

// Table is a project table whose SQL is ours: the built-in one or a mapped one. It runs on
// a session, and so on every kind of transaction.
type Table interface {
	// CheckShape names whatever would keep the table from being written correctly.
	CheckShape(ctx context.Context, on session.Session) error
	// IndexWarning names the missing indexes, or is empty.
	IndexWarning(ctx context.Context, on session.Session) (string, error)

	definition(replicaSchema string) definition.Definition
	find(ctx context.Context, on session.Session, filter project.Filter, page func([]project.Placement) error) error
	refresh(ctx context.Context, on session.Session, refreshes []project.Refresh) ([]event.Outgoing, error)
	event(ctx context.Context, on session.Session, id project.ID) (event.Outgoing, error)
	projectAt(ctx context.Context, on session.Session, place string) (id string)
}

// Columns is postgres.ProjectColumns.
type Columns struct {
	ID, Version          string
	RegionID, RegionName string
	CityID, CityName     string
	UpdatedAt, UpdatedBy string
	Deleted              string
}

// projectTable is what the built-in table and a mapped one share: all of a name
// refresh but its payloads.
type projectTable struct {
	schema, name string
	columns      Columns
	actor        string
	// live is how columns.Deleted is read, as of the last check.
	live *atomic.Pointer[liveTest]
	// hostOwned says that the table's triggers run under the host's planner settings.
	hostOwned bool
}

// find locks the projects in one pass by id, so that two refreshes cannot
// deadlock and none can lose to an edit. Most places have less than a page of
// them, which takes one statement.
func (t projectTable) find(ctx context.Context, on session.Session, filter project.Filter, page func([]project.Placement) error) error {
	if !filter.All && len(filter.RegionIDs) == 0 && len(filter.CityIDs) == 0 {
		return nil
	}
	live, err := t.liveCondition(ctx, on)
	if err != nil {
		return err
	}
	all := t.selectPlacements() + " WHERE " + live
	if filter.All {
		return pageThrough(ctx, on, page, all)
	}
	inPlaces := all + " AND (" + among(t.columns.RegionID, "$1") + " OR " + among(t.columns.CityID, "$2") + ")"
	// Ordering by the id's bytes is ordering by id, but does not tempt the planner
	// into walking the whole primary key.
	idBytes := "uuid_send(p." + quote(t.columns.ID) + ")"
	locked := " ORDER BY " + idBytes + " FOR NO KEY UPDATE"

	first, err := session.Query(ctx, on, placementFields, inPlaces+locked+" LIMIT $3", filter.RegionIDs, filter.CityIDs, pageRows)
	if err != nil || len(first) == 0 {
		return err
	}
	last := first[len(first)-1].ID
	if err := page(first); err != nil || len(first) < pageRows {
		return err
	}
	return pageThrough(ctx, on, page, inPlaces+" AND "+idBytes+" > $3"+locked, filter.RegionIDs, filter.CityIDs, last[:])
}

// among compares as bigint, so that an id too large for the column merely matches nothing.
func among(name, ids string) string {
	if name == "" {
		return "false AND " + ids + "::bigint[] IS NULL" // The server needs every parameter's type.
	}
	return "p." + quote(name) + " = ANY(" + ids + "::bigint[])"
}

func (t projectTable) selectPlacements() string {
	c := t.columns
	return fmt.Sprintf("SELECT p.%s, %s, %s, %s, %s, %s FROM %s", quote(c.ID), integerOf(c.Version),
		integerOf(c.RegionID), textOf(c.RegionName), integerOf(c.CityID), textOf(c.CityName), t.from(t.name))
}

func integerOf(name string) string { return valueOr(name, "0") + "::bigint" }
func textOf(name string) string    { return valueOr(name, "''") + "::text" }

// valueOr reads zero for a NULL, and for a column that the table lacks.
func valueOr(name, zero string) string {
	if name == "" {
		return zero
	}
	return "coalesce(p." + quote(name) + ", " + zero + ")"
}

func placementFields(p *project.Placement) []any {
	return []any{&p.ID, &p.Version, &p.RegionID, &p.RegionName, &p.CityID, &p.CityName}
}

// pageThrough reads by cursor, which keeps memory flat.
func pageThrough(ctx context.Context, on session.Session, page func([]project.Placement) error, statement string, args ...any) error {
	if _, err := on.Exec(ctx, "DECLARE pinsync_projects NO SCROLL CURSOR FOR "+statement, args...); err != nil {
		return err
	}
	for {
		placements, err := session.Query(ctx, on, placementFields, fmt.Sprintf("FETCH %d FROM pinsync_projects", pageRows))
		if err == nil && len(placements) > 0 {
			err = page(placements)
		}
		if err != nil {
			return err
		}
		if len(placements) < pageRows {
			_, err := on.Exec(ctx, "CLOSE pinsync_projects")
			return err
		}
	}
}

var tupleID = regexp.MustCompile(`\(\d+,\d+\)`)

// projectAt returns the id of the project that the server calls `tuple (0,1) in relation
// "projects"`, or "" if it cannot tell.
func (t projectTable) projectAt(ctx context.Context, on session.Session, place string) string {
	tuple := tupleID.FindString(place)
	if tuple == "" || !strings.Contains(place, `"`+t.name+`"`) {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	id, _ := session.QueryValue[string](ctx, on,
		fmt.Sprintf("SELECT p.%s::text FROM %s WHERE p.ctid = $1::text::tid", quote(t.columns.ID), t.from(t.name)), tuple)
	return id
}

// relation names the table or the view, in a message or an argument.
func (t projectTable) relation(name string) string { return pgx.Identifier{t.schema, name}.Sanitize() }

// from names the table or the view in a statement, as p.
func (t projectTable) from(name string) string { return quote(t.schema) + "." + quote(name) + " AS p" }

// quote writes a name for a statement. A brace is escaped, or Config.Expand could
// take it for the start of {schema}.
func quote(name string) string {
	quoted := pgx.Identifier{name}.Sanitize()
	if !strings.Contains(name, "{") {
		return quoted
	}
	return "U&" + strings.NewReplacer(`\`, `\\`, "{", `\007B`).Replace(quoted)
}
