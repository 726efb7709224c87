package ports

import "context"

// TableChecker is a ReplicaStore whose tables others can change. A stream consumes
// nothing while they do not fit.
type TableChecker interface {
	// CheckShape returns an error that names whatever would keep a table from being written correctly.
	CheckShape(ctx context.Context) error
	// IndexWarning names the missing indexes, or is empty. Without them, writing is only slower.
	IndexWarning(ctx context.Context) (string, error)
}
