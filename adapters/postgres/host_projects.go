package postgres

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// hostProjects counts each page of a host's store as progress, since its statements
// do not pass through our session.
type hostProjects struct {
	ports.ProjectStore
	on session
}

func (h hostProjects) Find(ctx context.Context, filter project.Filter, page func([]project.Placement) error) error {
	return h.ProjectStore.Find(ctx, filter, func(placements []project.Placement) error {
		h.on.progressed()
		defer h.on.progressed()
		return page(placements)
	})
}
