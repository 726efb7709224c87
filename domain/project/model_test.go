package project_test

import (
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
)

type delivery struct {
	Record    handbook.Record
	MessageID string
}

// state is what both ways of applying events must agree on.
type state struct {
	Replica  map[handbook.Key]handbook.Record
	Projects []project.Placement
	Outcomes []event.Outcome
}

func newState(projects []project.Placement) state {
	return state{Replica: map[handbook.Key]handbook.Record{}, Projects: slices.Clone(projects)}
}

// model applies events one by one, with none of the planner's code.
type model struct {
	state
	inbox map[inboxKey]bool
}

type inboxKey struct {
	record    handbook.Key
	messageID string
}

func (m *model) apply(d delivery) event.Outcome {
	r := d.Record
	key := handbook.Key{Kind: r.Kind, ID: r.ID}
	mark := inboxKey{key, d.MessageID}
	old, exists := m.Replica[key]
	if exists && old.Version >= r.Version {
		if d.MessageID != "" && m.inbox[mark] {
			return event.Duplicate
		}
		return event.Stale
	}
	m.Replica[key], m.inbox[mark] = r, true
	if exists && old.Name == r.Name {
		return event.Applied
	}
	for i, p := range m.Projects {
		if r.Kind == handbook.Region && p.RegionID == r.ID {
			m.Projects[i].RegionName = r.Name
		}
		if r.Kind == handbook.City && p.CityID == r.ID {
			m.Projects[i].CityName = r.Name
		}
	}
	return event.Applied
}
