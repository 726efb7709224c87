package operate

import (
	"context"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/progress"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Verify reads the topics from their start and compares them with the copy.
func (o *Operator[R]) Verify(ctx context.Context, m *source.Meter) (Report, error) {
	c := o.newComparison(m)
	if err := c.run(ctx); err != nil {
		return Report{}, err
	}
	if projects, ok := o.Copy.(projectNames); ok {
		return c.report, projects.VerifyProjects(ctx, &c.report)
	}
	return c.report, nil
}

// comparison judges every row against the events of its topics.
type comparison[R any] struct {
	*Operator[R]
	meter *source.Meter
	// expectPending also expects the events that are not consumed yet, as a rebuild does.
	expectPending bool
	// only limits it to some records, unless it is nil.
	only map[audit.Key]bool

	stored   event.Positions
	extent   progress.Extent
	decided  decisions
	expected *audit.Expectation
	report   Report

	losses []event.Span
	ahead  map[audit.Key]bool
}

func (o *Operator[R]) newComparison(m *source.Meter) *comparison[R] {
	return &comparison[R]{
		Operator: o, meter: m, decided: decisions{overruled: map[event.Origin]bool{}},
		expected: audit.NewExpectation(), report: Report{Findings: map[audit.Finding]Found{}}, ahead: map[audit.Key]bool{},
	}
}

func (c *comparison[R]) run(ctx context.Context) (err error) {
	// Positions come first: whatever they cover is in the letters and rows that are read later.
	if c.stored, err = c.Progress.Stored(ctx); err != nil {
		return err
	}
	if err := c.readDecisions(ctx); err != nil {
		return err
	}
	if c.extent, err = c.Progress.Extent(ctx, c.Source.TopicNames()...); err != nil {
		return err
	}
	if err := c.noteUnreadable(ctx); err != nil {
		return err
	}
	if err := c.readEvents(ctx); err != nil {
		return err
	}
	return c.readRows(ctx)
}

// noteUnreadable reports the offsets that retention took, or an open transaction hides.
func (c *comparison[R]) noteUnreadable(ctx context.Context) error {
	recorded, fresh, err := c.Progress.Losses(ctx, c.Book, c.extent.Removed()...)
	if err != nil {
		return err
	}
	c.losses = slices.Concat(recorded, fresh)
	for _, span := range c.losses {
		c.report.noteSpan(audit.Lost, span, "")
	}
	for _, open := range c.extent.Open {
		why := ", behind a transaction that is open since " + open.Since.UTC().Format(time.RFC3339)
		if c.report.noteSpan(audit.Pending, open.Hidden, why); time.Since(open.Since) > c.Freshness {
			c.report.noteSpan(audit.Overdue, open.Hidden, why)
		}
	}
	return nil
}

func (c *comparison[R]) covers(key audit.Key) bool { return c.only == nil || c.only[key] }

// readRows compares each row. A row may come from an event that arrived after the topics
// were read, so it reads the new events before each page.
func (c *comparison[R]) readRows(ctx context.Context) error {
	read := event.Positions{}
	for _, span := range c.extent.Bounds {
		read[span.Partition] = span.To
	}
	err := c.Copy.Scan(ctx, &c.report, func(rows []R) error {
		if err := c.allowLateEvents(ctx, read); err != nil {
			return err
		}
		for i := range rows {
			if row := c.printStored(&rows[i]); c.covers(row.Key) {
				c.compare(row)
			}
		}
		return nil
	})
	for key := range c.expected.Missing() {
		c.report.Note(audit.Missing, func() string { return c.Copy.Describe(key) })
	}
	return err
}

// defaulting is a Copy that fills in what an event leaves out.
type defaulting[R any] interface {
	Omit(row *R, omitted uint64)
}

// printStored returns a stored row's fingerprint, without the columns that its event left to their defaults.
func (c *comparison[R]) printStored(row *R) audit.Print {
	stored := c.Copy.Print(row)
	if store, ok := c.Copy.(defaulting[R]); ok {
		if omitted := c.expected.Omitted(stored.Key); omitted != 0 {
			store.Omit(row, omitted)
			return c.Copy.Print(row)
		}
	}
	return stored
}

func (c *comparison[R]) compare(row audit.Print) {
	c.report.Rows++
	finding, found := c.expected.Compare(row)
	if found {
		c.report.Note(finding, func() string { return c.Copy.Describe(row.Key) })
	}
	if finding == audit.Ahead {
		c.ahead[row.Key] = true
	}
}
