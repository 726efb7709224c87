package memory

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

var _ ports.ProjectRepository = projectRepository{}

// Projects is the built-in project table. It belongs to one Store.
type Projects struct {
	encode ports.ProjectEncoder
	table  table[project.ID, project.Project]
}

// NewProjects returns an empty table, whose events carry what encode writes.
// With a nil encode they have no payload.
func NewProjects(encode ports.ProjectEncoder) *Projects {
	if encode == nil {
		encode = func(project.Project) ([]byte, error) { return nil, nil }
	}
	return &Projects{encode: encode}
}

// In returns the table as tx sees it, which is also a ports.ProjectRepository.
// The method value is the argument for [NewStore].
func (p *Projects) In(tx *Tx) ports.ProjectStore {
	return projectRepository{tx: tx, rows: p.table.in(tx), encode: p.encode}
}

type projectRepository struct {
	tx     *Tx
	rows   rows[project.ID, project.Project]
	encode ports.ProjectEncoder
}

func (r projectRepository) Find(ctx context.Context, filter project.Filter, page func([]project.Placement) error) error {
	regions, cities := slices.Sorted(slices.Values(filter.RegionIDs)), slices.Sorted(slices.Values(filter.CityIDs))
	var found []project.Placement
	for p := range r.rows.all() {
		_, inRegion := slices.BinarySearch(regions, p.RegionID)
		_, inCity := slices.BinarySearch(cities, p.CityID)
		if filter.All || inRegion || inCity {
			found = append(found, p.Placement())
		}
	}
	slices.SortFunc(found, func(a, b project.Placement) int { return compareIDs(a.ID, b.ID) })
	return paginate(ctx, found, page)
}

func (r projectRepository) Refresh(ctx context.Context, refreshes []project.Refresh) ([]event.Outgoing, error) {
	if err := r.tx.checkWritable(ctx); err != nil {
		return nil, err
	}
	var changed []project.Project
	var traces []event.Trace
	for _, refresh := range refreshes {
		p, exists := r.rows.get(refresh.ID)
		if !exists || p.Version != refresh.Version {
			continue
		}
		p.RegionName, p.CityName, p.UpdatedBy = refresh.RegionName, refresh.CityName, project.SystemActor
		changed, traces = append(changed, r.putNext(p, p.UpdatedAt)), append(traces, refresh.Trace)
	}
	var events []event.Outgoing
	for i, p := range changed {
		payload, err := r.encode(p)
		if err != nil {
			return nil, event.Defectf(event.CodeStoreRefused, "project %s cannot be encoded: %v", p.ID, err)
		}
		upserted := p.Upserted(payload)
		upserted.Trace = traces[i]
		events = append(events, upserted)
	}
	return events, nil
}

func (r projectRepository) Get(ctx context.Context, ids ...project.ID) ([]project.Project, error) {
	projects := r.rows.pick(ids, compareIDs)
	for i, p := range projects {
		projects[i] = cloneProject(p)
	}
	return projects, ctx.Err()
}

func (r projectRepository) Save(ctx context.Context, p project.Project) (project.Project, event.Outgoing, error) {
	if err := r.tx.checkWritable(ctx); err != nil {
		return project.Project{}, event.Outgoing{}, err
	}
	stored, _ := r.rows.get(p.ID) // A new project is at version 0.
	if p.Version != stored.Version {
		return project.Project{}, event.Outgoing{},
			fmt.Errorf("%w: %s is at version %d, not %d", project.ErrVersionConflict, p.ID, stored.Version, p.Version)
	}
	p = r.putNext(p, stored.UpdatedAt)
	payload, err := r.encode(p)
	if err != nil {
		return project.Project{}, event.Outgoing{}, fmt.Errorf("encode project %s: %w", p.ID, err)
	}
	return p, p.Upserted(payload), nil
}

// putNext stores p's next version. As in a database, that comes before encoding it.
func (r projectRepository) putNext(p project.Project, lastUpdate time.Time) project.Project {
	p.Version, p.UpdatedAt = p.Version+1, nowButAfter(lastUpdate)
	r.rows.put(p.ID, cloneProject(p))
	return p
}

// nowButAfter keeps a project's event times rising, however fast it changes.
func nowButAfter(last time.Time) time.Time {
	if now := time.Now().UTC().Truncate(time.Microsecond); now.After(last) {
		return now
	}
	return last.Add(time.Microsecond)
}

func cloneProject(p project.Project) project.Project {
	p.Attributes = slices.Clone(p.Attributes)
	return p
}

func compareIDs(a, b project.ID) int { return slices.Compare(a[:], b[:]) }
