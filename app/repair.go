package app

import (
	"context"

	"github.com/pin-chessboard/pinsync/app/internal/operate"
	"github.com/pin-chessboard/pinsync/app/internal/source"
)

// Progress is told how many offsets a long command has read, out of a total
// that may grow. It may be nil.
type Progress func(done, total int64)

// Verify reads the topics from their start and compares them with the copy. It
// changes nothing, and a stream that is running causes no false drift. It keeps
// about 100 bytes for each row.
func (s *Stream[R]) Verify(ctx context.Context, progress Progress) (Report, error) {
	if err := s.source.Check(); err != nil {
		return Report{}, err
	}
	report, err := s.operator.Verify(ctx, &source.Meter{Tell: progress})
	return newReport(report), err
}

// Rebuild repairs the drift that Verify would find, and so also fills an empty
// copy. It writes only what is wrong: it ignores the inbox and overwrites an
// equal version, but never lowers a newer one. It moves no position, and writes a
// dead letter only for a consumed defect that has none.
func (s *Stream[R]) Rebuild(ctx context.Context, progress Progress) (Report, error) {
	return s.RebuildWith(ctx, RebuildOptions{Progress: progress})
}

// RebuildOptions widen or narrow what [Stream.Rebuild] does.
type RebuildOptions struct {
	// TrustLog takes each record's last event on its topic as the truth, also where that
	// lowers a version. The events that would beat it are overruled for good: later
	// audits ignore them, and so does a consumer that starts afterwards.
	TrustLog bool
	// Key limits the rebuild to the records with this Kafka key or id, or this name in
	// a Report, such as "city 7".
	Key string
	// AcceptLoss stops Verify from reporting the events that retention has removed so far.
	AcceptLoss bool
	// DryRun reports what would be repaired and changes nothing.
	DryRun   bool
	Progress Progress
}

// RebuildWith is Rebuild with options. Its findings are those before the repair.
func (s *Stream[R]) RebuildWith(ctx context.Context, opts RebuildOptions) (Report, error) {
	if err := s.source.Check(); err != nil {
		return Report{}, err
	}
	report, err := s.operator.Rebuild(ctx,
		operate.RebuildOptions{TrustLog: opts.TrustLog, Key: opts.Key, AcceptLoss: opts.AcceptLoss, DryRun: opts.DryRun},
		&source.Meter{Tell: opts.Progress})
	return newReport(report), err
}
