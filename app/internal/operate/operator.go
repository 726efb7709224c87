// Package operate holds what an operator does to a stream: status, sample, dead
// letters, verify and rebuild. None of it joins the consumer group.
package operate

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/ledger"
	"github.com/pin-chessboard/pinsync/app/internal/letters"
	"github.com/pin-chessboard/pinsync/app/internal/progress"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
)

// Copy is what the operator's commands need of one sort of store.
type Copy[R any] interface {
	// Print returns the fingerprint by which row is compared.
	Print(row *R) audit.Print
	// Describe names a row for a report, as in "city 7".
	Describe(key audit.Key) string
	// Count returns the number of rows that come from topic.
	Count(ctx context.Context, topic string) (int64, error)
	// Rows returns the stored rows of keys.
	Rows(ctx context.Context, keys []audit.Key) ([]R, error)
	// Scan gives every row to page. It may add findings of its own to report.
	Scan(ctx context.Context, report *Report, page func([]R) error) error
	// Replay brings every event to an outcome, as batch.Settle does.
	Replay(ctx context.Context, events []*source.Event[R], dryRun bool) (batch.Result, error)
	// Repair is a batch.Write that overwrites a damaged row.
	Repair(ctx context.Context, events []*source.Event[R]) (batch.Result, error)
	// Overwrite is Repair for a row whose version is higher.
	Overwrite(ctx context.Context, events []*source.Event[R]) (batch.Result, error)
}

// latestWins is a Copy that keeps the row with the latest time.
type latestWins[R any] interface {
	Restamp(row *R, after time.Time) error
}

// projectNames is a Copy whose region and city names also appear in projects.
type projectNames interface {
	VerifyProjects(ctx context.Context, report *Report) error
	RepairProjects(ctx context.Context, report *Report) error
}

// Operator works on one stream.
type Operator[R any] struct {
	Source       source.Source[R]
	Copy         Copy[R]
	Book         ledger.Book
	Letters      letters.Reader
	LetterWriter *letters.Writer
	Progress     progress.Tracker
	BatchSize    int
	// Freshness is how long an event may wait before it is overdue.
	Freshness time.Duration
}
