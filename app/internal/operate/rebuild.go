package operate

import (
	"context"
	"fmt"
	"strings"

	"github.com/pin-chessboard/pinsync/app/internal/ledger"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// RebuildOptions say how far a rebuild may go.
type RebuildOptions struct {
	TrustLog, AcceptLoss, DryRun bool
	Key                          string
}

// Rebuild repairs the drift that Verify would find once every event is consumed.
func (o *Operator[R]) Rebuild(ctx context.Context, opts RebuildOptions, m *source.Meter) (_ Report, err error) {
	c := o.newComparison(m)
	c.expectPending = true
	if opts.Key != "" {
		if c.only, err = o.recordsOf(ctx, opts.Key, m); err != nil {
			return Report{}, err
		}
	}
	if opts.TrustLog {
		if err := c.overrule(ctx, opts.DryRun); err != nil {
			return Report{}, err
		}
	}
	if err := c.run(ctx); err != nil {
		return Report{}, err
	}
	r := repair[R]{comparison: c, opts: opts}
	if err := r.run(ctx); err != nil {
		return c.report, err
	}

	if opts.TrustLog && !opts.DryRun && len(c.ahead) > 0 {
		// A row may have been lowered past an event that the consumer stored meanwhile.
		again := o.newComparison(m)
		again.expectPending, again.only = true, c.ahead
		if err := again.run(ctx); err != nil {
			return c.report, err
		}
		if err := (&repair[R]{comparison: again}).run(ctx); err != nil {
			return c.report, err
		}
	}
	if opts.AcceptLoss && !opts.DryRun {
		for _, span := range c.losses {
			if err := o.Book.RecordLoss(ctx, ledger.Loss{Span: span, Accepted: true}); err != nil {
				return c.report, err
			}
		}
	}

	// Rows come first, so that projects never take the name of a damaged row.
	switch projects, ok := o.Copy.(projectNames); {
	case !ok || c.only != nil:
	case opts.DryRun:
		err = projects.VerifyProjects(ctx, &c.report)
	default:
		err = projects.RepairProjects(ctx, &c.report)
	}
	return c.report, err
}

// recordsOf returns the records that key names: as a Kafka key, an id, or as in a report.
func (o *Operator[R]) recordsOf(ctx context.Context, key string, m *source.Meter) (map[audit.Key]bool, error) {
	bounds, err := o.Source.Bounds(ctx, o.Source.Log)
	if err != nil {
		return nil, err
	}
	records, wanted := map[audit.Key]bool{}, " "+strings.ToLower(strings.TrimSpace(key))
	err = o.Source.Read(ctx, bounds, m, func(_ event.Partition, e *source.Event[R]) error {
		if !e.Storable() {
			return nil
		}
		record := o.Copy.Print(&e.Row).Key
		if string(e.Message.Key) == key || strings.HasSuffix(" "+strings.ToLower(o.Copy.Describe(record)), wanted) {
			records[record] = true
		}
		return nil
	})
	if err == nil && len(records) == 0 {
		err = fmt.Errorf("no event of the %s stream has the key %q", o.Source.Name, key)
	}
	return records, err
}
