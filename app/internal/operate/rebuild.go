package operate

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Rebuild repairs the drift that Verify would find once every event is consumed.
func (o *Operator[R]) Rebuild(ctx context.Context, m *source.Meter) (Report, error) {
	c, err := o.compare(ctx, m, func(event.Span) int64 { return math.MaxInt64 })
	if err != nil {
		return Report{}, err
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(c.report.Findings)), audit.Finding.Drift) {
		if err := o.repairRows(ctx, c, m); err != nil {
			return c.report, err
		}
	}
	// Rows come first, so that projects never take the name of a damaged row.
	if projects, ok := o.Copy.(projectNames); ok {
		err = projects.RepairProjects(ctx, &c.report)
	}
	return c.report, err
}

// repairRows reads the topics again for the snapshots of the drifted rows:
// keeping every snapshot from the first reading would not fit in memory.
func (o *Operator[R]) repairRows(ctx context.Context, c *comparison, m *source.Meter) error {
	var repairs []*source.Event[R]
	flush := func() error {
		result, err := batch.Settle(ctx, repairs, o.Copy.Repair)
		if err != nil {
			return fmt.Errorf("store a batch: %w", err)
		}
		c.report.RepairedRows += int64(result.Rows)
		c.report.RefreshedProjects += int64(result.Projects)
		for _, e := range repairs {
			if e.Defect != nil {
				c.report.Unrepaired.Add(func() string { return o.Copy.Describe(o.Copy.Print(&e.Row).Key) + ": " + e.Defect.Reason })
			}
		}
		repairs = nil
		return nil
	}
	err := o.Source.Read(ctx, c.bounds, m, func(_ event.Partition, e *source.Event[R]) error {
		if !e.Storable() || !c.expected.Repairs(o.Copy.Print(&e.Row)) {
			return nil
		}
		// A copy with an empty value lets go of the whole fetch that it came in.
		repairs = append(repairs, &source.Event[R]{Message: &event.Message{Topic: e.Message.Topic, Value: []byte{}}, Row: e.Row, Meta: e.Meta})
		if len(repairs) < o.BatchSize {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}
