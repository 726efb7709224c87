package ingest

import (
	"context"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// Row returns a stored row or nil. A table does not record when it was written.
func (h *Handler[R]) Row(ctx context.Context, key audit.Key) (*R, time.Time, error) {
	rows, err := h.Store.Latest(ctx, dimension.Key(key))
	if err != nil || len(rows) == 0 {
		return nil, time.Time{}, err
	}
	return &rows[0], time.Time{}, nil
}

// ShowVersion returns that of row.
func (h *Handler[R]) ShowVersion(row *R) audit.Value { return audit.ValueOf(h.Version(row)) }

// Fields returns the columns of row. For a stored row, omitted is that of its event.
func (h *Handler[R]) Fields(row *R, omitted dimension.ColumnSet) []audit.Field {
	return h.Store.Fields(row, omitted)
}

// ExplainProject fails, since no project shows a dimension's values.
func (h *Handler[R]) ExplainProject(context.Context, project.ID) (audit.Explanation, []handbook.Key, error) {
	return audit.Explanation{}, nil, fmt.Errorf("the handbook explains projects, and the %s stream does not", h.Stream.Name)
}
