package app

import (
	"context"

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
// equal version, but never lowers a newer one. It writes no dead letter and moves
// no position.
func (s *Stream[R]) Rebuild(ctx context.Context, progress Progress) (Report, error) {
	if err := s.source.Check(); err != nil {
		return Report{}, err
	}
	report, err := s.operator.Rebuild(ctx, &source.Meter{Tell: progress})
	return newReport(report), err
}
