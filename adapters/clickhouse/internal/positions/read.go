package positions

import (
	"context"
	"fmt"
	"maps"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/replica"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

var errJustMoved = fmt.Errorf("another server has just taken over: %w", ports.ErrUnavailable)

// Question asks for the positions of a group.
type Question struct {
	group string
	// replicas is the replica.Set.Condition of its table, if that has a say in the label.
	replicas string
}

// Question returns that of a group which fills d.
func (d Dimension) Question(group string) Question {
	if d.Table.SameOnEveryServer() {
		return Question{group: group}
	}
	return Question{group: group, replicas: d.Replicas.Condition()}
}

// Saved is what one server has of some groups' positions.
type Saved struct {
	server   string
	statuses replica.Statuses
	rows     []row
}

// ReadSaved answers questions on the server in use.
func ReadSaved(ctx context.Context, db *database.DB, questions []Question) (Saved, error) {
	session := db.LazySession()
	defer session.End()
	var groups, replicas []string
	for _, q := range questions {
		groups = append(groups, q.group)
		replicas = append(replicas, q.replicas)
	}
	statuses, err := replica.StatusesOn(ctx, session, replicas)
	if err != nil {
		return Saved{}, err
	}
	rows, err := readRows(ctx, session.DB, groups...)
	if err != nil {
		return Saved{}, err
	}
	return Saved{server: session.Server(), statuses: statuses, rows: rows}, nil
}

// Held returns the furthest positions if the server that saved is from has their rows, and otherwise
// those that were saved on itself.
func (s *Store) Held(ctx context.Context, saved Saved, d Dimension, group string) (event.Positions, error) {
	here, furthest, err := s.pick(saved, d, group)
	if err != nil {
		return nil, err
	}
	if maps.Equal(furthest.Capped(here), furthest) { // No other server is ahead.
		return furthest, nil
	}
	session, err := s.db.Session(ctx)
	if err != nil {
		return nil, err
	}
	defer session.End()
	if session.Server() != saved.server {
		return nil, errJustMoved
	}
	holds, err := d.Replicas.HoldsAllRows(ctx, session)
	if err != nil {
		return nil, err
	}
	if !holds {
		return here, nil
	}
	return furthest, nil
}

// Furthest returns the furthest positions that any replica of the table has saved.
func (s *Store) Furthest(saved Saved, d Dimension, group string) (event.Positions, error) {
	here, furthest, err := s.pick(saved, d, group)
	if !d.Table.Replicated() { // Another server's rows will never come here.
		return here, err
	}
	return furthest, err
}

// pick returns the positions that were saved on the server itself, and the furthest of any.
func (s *Store) pick(saved Saved, d Dimension, group string) (here, furthest event.Positions, err error) {
	l, err := s.labelOn(saved.server, saved.statuses, d)
	if err != nil {
		return nil, nil, err
	}
	here = event.Positions{}
	furthest = event.Positions{}
	for _, r := range l.among(saved.rows, group) {
		partition := r.partition()
		furthest[partition] = max(furthest[partition], r.NextOffset)
		if l.isOwn(r) {
			here[partition] = r.NextOffset
		}
	}
	return here, furthest, nil
}
