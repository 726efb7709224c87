// Package operate holds what an operator does to a stream: status, sample, dead
// letters, verify and rebuild. None of it joins the consumer group.
package operate

import (
	"context"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/progress"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/ports"
)

// Copy is what the operator's commands need of one sort of store.
type Copy[R any] interface {
	Print(row *R) audit.Print
	Describe(key audit.Key) string
	// Count returns the number of rows that come from topic.
	Count(ctx context.Context, topic string) (int64, error)
	// Scan gives every row to page. It may add findings of its own to report.
	Scan(ctx context.Context, report *Report, page func([]R) error) error
	// Replay brings every event to an outcome, as batch.Settle does.
	Replay(ctx context.Context, events []*source.Event[R], dryRun bool) (batch.Result, error)
	// Repair is a batch.Write that overwrites a damaged row.
	Repair(ctx context.Context, events []*source.Event[R]) (batch.Result, error)
}

// projectNames is a Copy whose names are repeated in projects.
type projectNames interface {
	VerifyProjects(ctx context.Context, report *Report) error
	RepairProjects(ctx context.Context, report *Report) error
}

// Operator works on one stream.
type Operator[R any] struct {
	Source    source.Source[R]
	Copy      Copy[R]
	Ledger    ports.Ledger
	Progress  progress.Tracker
	BatchSize int
}
