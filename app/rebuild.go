package app

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// RebuildOptions widen or narrow what [Stream.Rebuild] does.
type RebuildOptions struct {
	// TrustLog takes each record's last event on its topic as the truth, also where that
	// lowers a version. The events that would beat it are overruled for good: audits and
	// consumers ignore them. Where a table keeps the highest version, such a row is Unrepaired.
	TrustLog bool
	// Key limits the rebuild to the records with this Kafka key or id, or this name in
	// a Report, such as "city 7".
	Key string
	// AcceptLoss stops Verify from reporting what has been lost, or has vanished, so far.
	AcceptLoss bool
	// DryRun reports what would be repaired and changes nothing.
	DryRun   bool
	Progress Progress
}

// Rebuild repairs the drift that Verify would find, and so also fills an empty copy. It writes only
// what is wrong: it ignores the inbox and overwrites an equal version, but never lowers a newer one.
// Where a lower version has outranked a higher one, it overrules the lower. It moves no position,
// and writes a dead letter only for a consumed defect that has none.
func (s *Stream[R]) Rebuild(ctx context.Context, progress Progress) (Report, error) {
	return s.RebuildWith(ctx, RebuildOptions{Progress: progress})
}

// RebuildWith is Rebuild with options. Its findings are those before the repair.
func (s *Stream[R]) RebuildWith(ctx context.Context, opts RebuildOptions) (Report, error) {
	src, err := s.checkForWriting(ctx, opts.DryRun)
	if errors.Is(err, errNoEvents) { // There is nothing to write, and so nothing to record.
		opts.DryRun = true
	} else if err != nil {
		return Report{}, err
	}
	c := s.newComparison(src, rebuilding, opts)
	err = c.rebuild(ctx)
	return c.report, err
}

func (c *comparison[R]) rebuild(ctx context.Context) error {
	if c.opts.Key != "" {
		if err := c.limitTo(ctx, c.opts.Key); err != nil {
			return err
		}
	}
	if c.opts.TrustLog {
		if err := c.trustLog(ctx); err != nil {
			return err
		}
	}
	if err := c.run(ctx); err != nil || c.opts.DryRun {
		return err
	}
	if err := c.recheck(ctx); err != nil {
		return err
	}
	if c.opts.AcceptLoss {
		return c.acceptLoss(ctx)
	}
	if _, err := c.takeCensus(ctx); err != nil {
		return err
	}
	return c.updateHistory(ctx, func(h *audit.History) {
		h.Asked++
		h.Vanished = max(h.Vanished, c.report.Findings[audit.Vanished].Count)
	})
}

func (c *comparison[R]) acceptLoss(ctx context.Context) error {
	entities, err := c.countEntities(ctx)
	if err != nil {
		return err
	}
	entries := []ledger.Entry{ledger.CountEntities(entities)}
	for _, span := range c.losses {
		entries = append(entries, ledger.Accept(span))
	}
	if err := c.state.Record(ctx, entries...); err != nil {
		return err
	}
	return c.updateHistory(ctx, func(h *audit.History) {
		h.Asked++
		h.Had = 0
		h.Vanished = 0
	})
}

// limitTo keeps to the records that key names: as a Kafka key, an id, or as in a report.
func (c *comparison[R]) limitTo(ctx context.Context, key string) error {
	bounds, err := c.source.Bounds(ctx)
	if err != nil {
		return err
	}
	c.only = map[audit.Key]bool{}
	c.selects = func(e *source.Event[R]) bool { return e.Storable() && c.only[c.handler.Key(&e.Row)] }
	lastWords := " " + strings.ToLower(strings.TrimSpace(key))
	err = c.source.Read(ctx, bounds, c.meter, func(_ event.Partition, e *source.Event[R]) error {
		if !e.Storable() {
			return nil
		}
		record := c.handler.Key(&e.Row)
		if string(e.Message.Key) == key || strings.HasSuffix(" "+strings.ToLower(c.handler.Describe(record)), lastWords) {
			c.only[record] = true
		}
		return nil
	})
	if err == nil && len(c.only) == 0 {
		err = fmt.Errorf("no event of the %s stream has the key %q", c.Name(), key)
	}
	return err
}
