package app

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// DeveloperReader answers the questions that dev-stats asks of dim_developer.
type DeveloperReader struct {
	store ports.DimensionStore[dimension.Developer]
}

// NewDeveloperReader returns a reader of store.
func NewDeveloperReader(store ports.DimensionStore[dimension.Developer]) *DeveloperReader {
	return &DeveloperReader{store: store}
}

// Labels returns the label of each developer that exists among any number of ids.
func (r *DeveloperReader) Labels(ctx context.Context, ids ...dimension.Key) (map[dimension.Key]dimension.Label, error) {
	developers, err := r.store.Latest(ctx, ids...)
	if err != nil {
		return nil, err
	}
	labels := make(map[dimension.Key]dimension.Label, len(developers))
	for _, d := range developers {
		labels[d.ID] = d.Label()
	}
	return labels, nil
}

// Exists reports whether the dimension has this developer, in any status.
func (r *DeveloperReader) Exists(ctx context.Context, id dimension.Key) (bool, error) {
	developers, err := r.store.Latest(ctx, id)
	return len(developers) > 0, err
}
