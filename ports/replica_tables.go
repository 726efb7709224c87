package ports

import "context"

// TableChecker is a ReplicaStore whose tables others can change. A stream consumes
// nothing while they do not fit.
type TableChecker interface {
	// CheckShape names what keeps the tables from being written correctly.
	CheckShape(ctx context.Context) error
	// IndexWarning names the missing indexes, which only make writing slow, or is empty.
	IndexWarning(ctx context.Context) (string, error)
}
