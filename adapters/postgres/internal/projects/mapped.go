package projects

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// Mapped is a table that someone else owns and migrates.
type Mapped struct {
	projectTable
	// Either publish or snapshots says what a payload holds.
	publish   []string
	snapshots string
}

// NewMapped takes the fields of a postgres.ProjectSpec.
func NewMapped(schema, name string, columns Columns, publish []string, snapshots, actor string) *Mapped {
	table := projectTable{
		schema: schema, name: name, columns: columns, actor: cmp.Or(actor, project.SystemActor),
		live: new(atomic.Pointer[liveTest]), hostOwned: true,
	}
	return &Mapped{table, slices.Clone(publish), snapshots}
}

// Get returns the projects that exist among ids and are not deleted, in id order, and their payloads.
func (t *Mapped) Get(ctx context.Context, on session.Session, ids []project.ID) ([]project.Placement, map[project.ID][]byte, error) {
	live, err := t.liveCondition(ctx, on)
	if err != nil {
		return nil, nil, err
	}
	placements, err := session.Query(ctx, on, placementFields,
		t.selectPlacements()+" WHERE "+unindexed(live)+" AND p."+quote(t.columns.ID)+" = ANY($1::uuid[]) ORDER BY 1", session.UUIDs(ids))
	if err != nil {
		return nil, nil, err
	}
	payloads, err := t.readPayloads(ctx, on, session.Column(placements, func(p *project.Placement) project.ID { return p.ID }))
	return placements, payloads, err
}

func (t *Mapped) refresh(ctx context.Context, on session.Session, refreshes []project.Refresh) ([]event.Outgoing, error) {
	type row = refreshedRow[[]byte]
	content := "NULL::text" // Within the update, a view would still show the old row.
	if t.snapshots == "" {
		content = t.publishedJSON()
	}
	rows, err := updateNames(ctx, on, t.projectTable, refreshes, content, func(payload *[]byte) []any { return []any{payload} })
	if err != nil {
		return nil, err
	}
	if t.snapshots == "" {
		return session.Column(rows, func(r *row) event.Outgoing { return r.upserted(r.content) }), nil
	}
	payloads, err := t.readPayloads(ctx, on, session.Column(rows, func(r *row) project.ID { return r.id }))
	if err != nil {
		return nil, err
	}
	return session.Column(rows, func(r *row) event.Outgoing { return r.upserted(payloads[r.id]) }), nil
}

func (t *Mapped) event(ctx context.Context, on session.Session, id project.ID) (event.Outgoing, error) {
	row, err := t.lock(ctx, on, id)
	if err != nil {
		return event.Outgoing{}, err
	}
	payloads, err := t.readPayloads(ctx, on, []project.ID{id})
	return row.upserted(payloads[id]), err
}

// publishedJSON is the published columns of p, as JSON. Unlike json_build_object, to_json
// takes any number of them and adds no spaces.
func (t *Mapped) publishedJSON() string {
	columns := session.Column(t.publish, func(name *string) string { return "p." + quote(*name) })
	return "(SELECT to_json(published.*)::text FROM (SELECT " + strings.Join(columns, ", ") + ") AS published)"
}

// readPayloads returns a payload for each of ids, or a defect: an event with none would
// pass for one that the host publishes itself, and be lost.
func (t *Mapped) readPayloads(ctx context.Context, on session.Session, ids []project.ID) (map[project.ID][]byte, error) {
	source := t.snapshots
	statement := "SELECT p.id, p.payload::text FROM " + t.from(source) + " WHERE p.id = ANY($1::uuid[])"
	if source == "" {
		source = t.name
		statement = fmt.Sprintf("SELECT p.%s, %s FROM %s WHERE p.%[1]s = ANY($1::uuid[])", quote(t.columns.ID), t.publishedJSON(), t.from(source))
	}
	rows, err := session.Query(ctx, on.AsHost(), func(e *event.Outgoing) []any { return []any{&e.AggregateID, &e.Payload} }, statement, session.UUIDs(ids))
	if err != nil {
		return nil, err
	}
	refuse := func(what string, id project.ID) error {
		return event.Defectf(event.CodeStoreRefused, "%s has %s for project %s", t.relation(source), what, id)
	}
	payloads := make(map[project.ID][]byte, len(rows))
	for _, r := range rows {
		switch {
		case payloads[r.AggregateID] != nil:
			return nil, refuse("more than one row", r.AggregateID)
		case r.Payload == nil, string(bytes.TrimSpace(r.Payload)) == "null":
			return nil, refuse("a null payload", r.AggregateID)
		case !json.Valid(r.Payload):
			return nil, refuse("a payload that is not JSON", r.AggregateID)
		}
		payloads[r.AggregateID] = r.Payload
	}
	for _, id := range ids {
		if payloads[id] == nil {
			return nil, event.Defectf(event.CodeStoreRefused,
				"%s has no row for project %s: it may leave out only those that columns.deleted marks", t.relation(source), id)
		}
	}
	return payloads, nil
}
