package postgres

import (
	"cmp"
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// hostProjects is a host's store, whose statements do not pass through our session.
// It gives each step the host's planner settings and a deadline, and classifies its error.
type hostProjects struct {
	store ports.ProjectStore
	on    session
}

// hostRepository is hostProjects for a store that app.SaveProject can use.
type hostRepository struct {
	hostProjects
	repository ports.ProjectRepository
}

func guard(store ports.ProjectStore, on session) ports.ProjectStore {
	on.planner.share()
	guarded := hostProjects{store, on}
	if repository, ok := store.(ports.ProjectRepository); ok {
		return hostRepository{guarded, repository}
	}
	return guarded
}

func (h hostProjects) step(ctx context.Context, fn func(context.Context, *time.Timer) error) error {
	if err := h.on.planFor(ctx, host); err != nil {
		return err
	}
	h.on.progressed()
	defer h.on.progressed()
	return watch(ctx, h.on.cfg.Timeout, fn)
}

// Find counts each page as a step.
func (h hostProjects) Find(ctx context.Context, filter project.Filter, page func([]project.Placement) error) error {
	return h.step(ctx, func(ctx context.Context, watchdog *time.Timer) error {
		return h.store.Find(ctx, filter, func(placements []project.Placement) error {
			watchdog.Stop()
			defer watchdog.Reset(h.on.cfg.Timeout)
			h.on.progressed()
			defer h.on.progressed()
			err := page(placements)
			return cmp.Or(err, h.on.planFor(ctx, host))
		})
	})
}

func (h hostProjects) Refresh(ctx context.Context, refreshes []project.Refresh) (events []event.Outgoing, err error) {
	h.on.planner.hostWrote()
	err = h.step(ctx, func(ctx context.Context, _ *time.Timer) error {
		events, err = h.store.Refresh(ctx, refreshes)
		return err
	})
	return events, err
}

func (h hostRepository) Get(ctx context.Context, ids ...project.ID) (projects []project.Project, err error) {
	err = h.step(ctx, func(ctx context.Context, _ *time.Timer) error {
		projects, err = h.repository.Get(ctx, ids...)
		return err
	})
	return projects, err
}

func (h hostRepository) Save(ctx context.Context, p project.Project) (saved project.Project, upserted event.Outgoing, err error) {
	h.on.planner.hostWrote()
	err = h.step(ctx, func(ctx context.Context, _ *time.Timer) error {
		saved, upserted, err = h.repository.Save(ctx, p)
		return err
	})
	return saved, upserted, err
}
