package app

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Rebuild repairs the drift that Verify would find, and so also fills an empty
// copy. It writes only what is wrong: it ignores the inbox and overwrites an
// equal version, but never lowers a newer one. It writes no dead letter and moves
// no position.
func (s *Stream[R]) Rebuild(ctx context.Context, progress Progress) (Report, error) {
	m := &meter{tell: progress}
	c, err := s.compare(ctx, m, everything)
	if err != nil {
		return Report{}, err
	}
	if c.report.Drift() > 0 {
		if err := s.repairRows(ctx, c, m); err != nil {
			return c.report, err
		}
	}
	// Rows come first, so that projects never take the name of a damaged row.
	err = s.auditor.checkProjects(ctx, &c.report, true)
	return c.report, err
}

// repairRows reads the topics again for the snapshots of the drifted rows:
// keeping every snapshot from the first reading would not fit in memory.
func (s *Stream[R]) repairRows(ctx context.Context, c *comparison, m *meter) error {
	var batch []*item[R]
	flush := func() error {
		done, err := s.settle(ctx, batch, write{purpose: repairing})
		if err != nil {
			return err
		}
		c.report.RepairedRows += int64(done.rows)
		c.report.RefreshedProjects += int64(done.refresh.projects)
		for _, it := range batch {
			if it.defect != nil {
				key, _ := s.auditor.identify(&it.row)
				c.report.Unrepaired.add(func() string { return s.auditor.describe(key) + ": " + it.defect.Reason })
			}
		}
		batch = nil
		return nil
	}
	err := s.readItems(ctx, c.bounds, m, func(_ event.Partition, it *item[R]) error {
		if !it.live() || !c.expected.Repairs(s.print(&it.row)) {
			return nil
		}
		// A copy without the value lets go of the whole fetch that it came in.
		batch = append(batch, &item[R]{message: &event.Message{Topic: it.message.Topic}, row: it.row, meta: it.meta})
		if len(batch) < s.batchSize {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}
