package postgrescli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// chooseProjects applies the file's handbook.projects, unless the host has a project table of its own.
func (r *replica) chooseProjects(plan *part.Plan) error {
	cfg, file := &r.cfg, plan.File
	p := file.Handbook.Projects
	plan.OwnProjects = cfg.Projects != nil || cfg.ProjectSpec != nil
	if err := r.settings().Check(); err != nil {
		return fmt.Errorf("postgrescli: %w", err)
	}
	switch {
	case p == nil:
		return nil
	case plan.OwnProjects:
		return file.Errorf(configfile.ProjectsKey, "it cannot apply to this program, which has a project table of its own")
	case p.BuiltIn:
		if cfg.EncodeProject == nil {
			cfg.EncodeProject = jsoncodec.EncodeProject
		}
		return nil
	}
	cfg.EncodeProject = nil
	if p.None {
		return nil
	}
	cfg.ProjectSpec = &postgres.ProjectSpec{
		Schema: p.Schema, Table: p.Table, Columns: postgres.ProjectColumns(p.Columns), Publish: p.Publish, Snapshots: p.Snapshots, Actor: p.Actor,
	}
	if err := cfg.ProjectSpec.Validate(); err != nil {
		return file.Locate(configfile.ProjectsKey, err)
	}
	return nil
}

// exampleEvent returns a project's event as the relay would send it, with made-up metadata.
func (r *replica) exampleEvent(ctx context.Context, id project.ID) (event.Message, error) {
	payload, err := r.payload(ctx, id)
	if err != nil {
		return event.Message{}, err
	}
	m := project.Project{ID: id, Version: 1, UpdatedAt: time.Now()}.Upserted(payload).Message(uuid.New())
	m.Topic = r.outbox.Topic
	if r.envelope == nil {
		return m, nil
	}
	return r.envelope.Wrap(m)
}

func (r *replica) payload(ctx context.Context, id project.ID) ([]byte, error) {
	switch {
	case r.database.BuiltIn != nil:
		return r.database.BuiltIn.Payload(ctx, id)
	case r.database.Mapped != nil:
		return r.database.Mapped.Payload(ctx, id)
	default:
		return nil, part.ErrHostPayload
	}
}

func (r *replica) builtInProjects() part.Kind {
	return part.Lookup[project.ID, project.Project]{
		Name: "project", Header: []any{"ID", "NAME", "REGION", "CITY", "VERSION", "UPDATED BY"},
		Parse: uuid.Parse,
		Find: func(ctx context.Context, ids ...project.ID) ([]project.Project, error) {
			return r.database.BuiltIn.Get(ctx, ids...)
		},
		ID: func(p project.Project) project.ID { return p.ID },
		Entry: func(p project.Project) (part.Entry, error) {
			snapshot, err := jsoncodec.EncodeProject(p)
			return part.Entry{JSON: snapshot, Cells: []any{p.ID, p.Name, p.RegionName, p.CityName, p.Version, p.UpdatedBy}}, err
		},
	}.Kind(ports.StreamHandbook)
}

func (r *replica) mappedProjects() part.Kind {
	return part.Lookup[project.ID, postgres.MappedProject]{
		Name: "project", Header: []any{"ID", "REGION", "CITY", "VERSION"},
		Parse: uuid.Parse,
		Find: func(ctx context.Context, ids ...project.ID) ([]postgres.MappedProject, error) {
			found, err := r.database.Mapped.Get(ctx, ids...)
			if err != nil { // The server's error would suggest migrate, which cannot fix the host's table.
				err = cmp.Or(r.database.CheckShape(ctx), err)
			}
			return found, err
		},
		ID: func(p postgres.MappedProject) project.ID { return p.ID },
		Entry: func(p postgres.MappedProject) (part.Entry, error) {
			return part.Entry{JSON: p.Snapshot, Cells: []any{p.ID, cmp.Or(p.RegionName, "-"), cmp.Or(p.CityName, "-"), p.Version}}, nil
		},
	}.Kind(ports.StreamHandbook)
}
