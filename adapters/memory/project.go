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

// Projects is the built-in project table. It belongs to one Store.
type Projects struct {
	encode ports.ProjectEncoder
	table  table[project.ID, project.Project]
}

// NewProjects returns an empty table, whose events carry what encode writes.
func NewProjects(encode ports.ProjectEncoder) *Projects {
	return &Projects{encode: encode}
}

// In returns the table as tx sees it. The method value is the argument for [NewStore].
func (p *Projects) In(tx *Tx) ports.ProjectStore {
	tx.builtIn = &builtInProjects{tx: tx, rows: p.table.in(tx), encode: p.encode}
	tx.projectEvent = tx.builtIn.event
	return tx.builtIn
}

type builtInProjects struct {
	tx     *Tx
	rows   rows[project.ID, project.Project]
	encode ports.ProjectEncoder
}

func (r builtInProjects) Find(ctx context.Context, filter project.Filter, page func([]project.Placement) error) error {
	var all []project.Placement
	for p := range r.rows.all() {
		all = append(all, p.Placement())
	}
	return paginate(ctx, selected(all, filter), page)
}

// selected returns those of all that filter selects, in id order.
func selected(all []project.Placement, filter project.Filter) []project.Placement {
	regions := slices.Sorted(slices.Values(filter.RegionIDs))
	cities := slices.Sorted(slices.Values(filter.CityIDs))
	var found []project.Placement
	for _, p := range all {
		_, inRegion := slices.BinarySearch(regions, p.RegionID)
		_, inCity := slices.BinarySearch(cities, p.CityID)
		if filter.All || inRegion || inCity {
			found = append(found, p)
		}
	}
	slices.SortFunc(found, func(a, b project.Placement) int { return compareIDs(a.ID, b.ID) })
	return found
}

func (r builtInProjects) event(id project.ID) (event.Outgoing, error) {
	p, exists := r.rows.get(id)
	if !exists {
		return event.Outgoing{}, fmt.Errorf("%w: %s", project.ErrNotFound, id)
	}
	payload, err := r.encode(cloneProject(p))
	if err != nil {
		return event.Outgoing{}, fmt.Errorf("encode project %s: %w", id, err)
	}
	return p.Upserted(payload), nil
}

func (r builtInProjects) Refresh(ctx context.Context, refreshes []project.Refresh) ([]event.Outgoing, error) {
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
		p.RegionName = refresh.RegionName
		p.CityName = refresh.CityName
		p.UpdatedBy = project.SystemActor
		changed = append(changed, r.putNext(p, p.UpdatedAt))
		traces = append(traces, refresh.Trace)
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

// GetProject implements ports.SaveTx.
func (tx *Tx) GetProject(ctx context.Context, id project.ID) (project.Project, error) {
	if tx.builtIn == nil {
		return project.Project{}, ports.ErrNoBuiltInProjects
	}
	p, _ := tx.builtIn.rows.get(id)
	return cloneProject(p), ctx.Err()
}

// PutProject implements ports.SaveTx.
func (tx *Tx) PutProject(ctx context.Context, p project.Project) (project.Project, event.Outgoing, error) {
	r := tx.builtIn
	if r == nil {
		return project.Project{}, event.Outgoing{}, ports.ErrNoBuiltInProjects
	}
	if err := r.tx.checkWritable(ctx); err != nil {
		return project.Project{}, event.Outgoing{}, err
	}
	stored, _ := r.rows.get(p.ID) // A new project is at version 0.
	if p.Version != stored.Version {
		return project.Project{}, event.Outgoing{},
			fmt.Errorf("%w: %s is at version %d, not %d", project.ErrVersionConflict, p.ID, stored.Version, p.Version)
	}
	p = r.putNext(p, stored.UpdatedAt)
	upserted, err := r.event(p.ID)
	if err != nil {
		return project.Project{}, event.Outgoing{}, err
	}
	return p, upserted, nil
}

// putNext stores p's next version. As in a database, that comes before encoding it.
func (r builtInProjects) putNext(p project.Project, lastUpdate time.Time) project.Project {
	p.Version++
	p.UpdatedAt = nowButAfter(lastUpdate)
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
