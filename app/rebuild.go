package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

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

// Rebuild repairs the drift that Verify would find, and so also fills an empty
// copy. It writes only what is wrong: it ignores the inbox and overwrites an
// equal version, but never lowers a newer one. It moves no position, and writes a
// dead letter only for a consumed defect that has none.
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
	c := s.newComparison(src, audit.AllEvents, &source.Meter{Tell: opts.Progress})
	err = c.rebuild(ctx, opts)
	return c.report, err
}

func (c *comparison[R]) rebuild(ctx context.Context, opts RebuildOptions) error {
	if opts.Key != "" {
		if err := c.limitTo(ctx, opts.Key); err != nil {
			return err
		}
	}
	if opts.TrustLog {
		if err := c.overrule(ctx, opts.DryRun); err != nil {
			return err
		}
	}
	if err := c.compareAndRepair(ctx, opts); err != nil {
		return err
	}
	if opts.TrustLog && !opts.DryRun && len(c.ahead) > 0 {
		// A row may have been lowered past an event that the consumer stored meanwhile.
		again := c.newComparison(c.source, audit.AllEvents, c.meter)
		again.only = c.ahead
		if err := again.compareAndRepair(ctx, RebuildOptions{}); err != nil {
			return err
		}
	}
	if err := c.recheck(ctx); err != nil {
		return err
	}
	if opts.AcceptLoss && !opts.DryRun {
		for _, span := range c.losses {
			if err := c.state.Record(ctx, ledger.Accept(span)); err != nil {
				return err
			}
		}
	}
	if c.only != nil {
		return nil
	}
	// Rows come first, so that projects never take the name of a damaged row.
	return c.handler.AuditProjects(ctx, &c.report, !opts.DryRun)
}

// limitTo keeps to the records that key names: as a Kafka key, an id, or as in a report.
func (c *comparison[R]) limitTo(ctx context.Context, key string) error {
	bounds, err := c.source.Bounds(ctx)
	if err != nil {
		return err
	}
	c.only = map[audit.Key]bool{}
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

// overrule sets aside every event that would beat its record's last one. The ledger
// keeps them, so that later audits and the consumer agree.
func (c *comparison[R]) overrule(ctx context.Context, dryRun bool) error {
	if err := c.readDecisions(ctx); err != nil {
		return err
	}
	bounds, err := c.source.Bounds(ctx)
	if err != nil {
		return err
	}
	eachOffered := func(each func(audit.Fingerprint, event.Origin)) error {
		return c.source.Read(ctx, bounds, c.meter, func(partition event.Partition, e *source.Event[R]) error {
			audited := c.audited(partition, e)
			if audited.HasRow && audited.Decision.Offered() && c.covers(audited.Snapshot.Key) {
				each(audited.Snapshot, e.Message.Origin())
			}
			return nil
		})
	}

	last := audit.NewLastEvents()
	if err := eachOffered(last.See); err != nil {
		return err
	}
	var overruled []ledger.Entry
	err = eachOffered(func(snapshot audit.Fingerprint, origin event.Origin) {
		if last.Overrules(snapshot) {
			overruled = append(overruled, ledger.Overrule(origin))
		}
	})
	c.decided.Add(overruled)
	if err != nil || dryRun {
		return err
	}
	if err := c.recheck(ctx); err != nil {
		return err
	}
	return c.state.Record(ctx, overruled...)
}

// compareAndRepair writes what the comparison finds wrong. It reads the topics again for the
// snapshots: keeping every one from the first reading would not fit in memory.
func (c *comparison[R]) compareAndRepair(ctx context.Context, opts RebuildOptions) error {
	if err := c.run(ctx); err != nil {
		return err
	}
	lowers := opts.TrustLog && len(c.ahead) > 0
	if !lowers && c.report.Drift() == 0 && c.report.Findings[audit.LetterMissing].Count == 0 {
		return nil
	}
	if lowers {
		for key := range c.ahead {
			c.expected.MarkDrifted(key)
		}
	}

	buffer := batch.Buffer[*source.Event[R]]{
		Size:  c.settings.BatchSize,
		Write: func(events []*source.Event[R]) error { return c.repair(ctx, events, opts.DryRun) },
	}
	err := c.source.Read(ctx, c.extent.Bounds, c.meter, func(partition event.Partition, e *source.Event[R]) error {
		audited := c.audited(partition, e)
		switch {
		case audited.HasRow && c.expected.Repairs(audited.Snapshot):
			return buffer.Add(c.repairOf(e, audited.Snapshot), e.Message.Size())
		case audited.LacksLetter() && c.only == nil:
			return buffer.Add(e, e.Message.Size())
		default:
			return nil
		}
	})
	if err != nil {
		return err
	}
	return buffer.Flush()
}

// repairOf returns e without its message, whose value would keep its whole Kafka fetch in memory.
func (c *comparison[R]) repairOf(e *source.Event[R], snapshot audit.Fingerprint) *source.Event[R] {
	emptied := &event.Message{Topic: e.Message.Topic, Value: []byte{}} // A nil value would be a tombstone.
	repair := &source.Event[R]{Message: emptied, Row: e.Row, Meta: e.Meta}
	if nanos, ok := c.expected.TimeToBeat(snapshot); ok {
		repair.After = time.Unix(0, nanos)
	}
	return repair
}

// repair writes the missing letter of each defect among events, and the row of each other event.
func (c *comparison[R]) repair(ctx context.Context, events []*source.Event[R], dryRun bool) error {
	var letters []event.Letter
	raised := batch.Batch[R]{Purpose: batch.Repair}
	lowered := batch.Batch[R]{Purpose: batch.Overwrite}
	for _, e := range events {
		switch {
		case e.Defect != nil:
			letters = append(letters, event.Letter{Source: *e.Message, Defect: *e.Defect})
		case c.ahead[c.handler.Key(&e.Row)]:
			lowered.Events = append(lowered.Events, e)
		default:
			raised.Events = append(raised.Events, e)
		}
	}
	if dryRun {
		c.report.RepairedRows += int64(len(events) - len(letters))
		return nil
	}

	if err := c.recheck(ctx); err != nil {
		return err
	}
	if err := cmp.Or(c.letterWriter.Write(ctx, letters)...); err != nil {
		return fmt.Errorf("write a dead letter: %w", err)
	}
	if err := c.repairRows(ctx, raised); err != nil {
		return err
	}
	return c.repairRows(ctx, lowered)
}

func (c *comparison[R]) repairRows(ctx context.Context, b batch.Batch[R]) error {
	if len(b.Events) == 0 {
		return nil
	}
	result, err := c.write(ctx, b)
	if err != nil {
		return err
	}
	c.report.RepairedRows += int64(result.Rows)
	c.report.RefreshedProjects += int64(result.Projects)
	for i, defect := range source.Defects(b.Events) {
		c.report.Unrepaired.Add(1, func() string { return c.handler.Describe(c.handler.Key(&b.Events[i].Row)) + ": " + defect.Reason })
	}
	return nil
}
