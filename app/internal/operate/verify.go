package operate

import (
	"context"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Verify reads the topics from their start and compares them with the copy.
func (o *Operator[R]) Verify(ctx context.Context, m *source.Meter) (Report, error) {
	// Positions come first: whatever they cover is in the rows that are read later.
	stored, err := o.Progress.Stored(ctx)
	if err != nil {
		return Report{}, err
	}
	c, err := o.compare(ctx, m, func(bounds event.Span) int64 { return stored.Rest(bounds).From })
	if err != nil {
		return Report{}, err
	}
	if projects, ok := o.Copy.(projectNames); ok {
		err = projects.VerifyProjects(ctx, &c.report)
	}
	return c.report, err
}

type comparison struct {
	bounds   []event.Span
	expected *audit.Expectation
	report   Report
}

// compare judges every row against the events before consumedTo of their partition.
func (o *Operator[R]) compare(ctx context.Context, m *source.Meter, consumedTo func(event.Span) int64) (*comparison, error) {
	setAside, err := o.setAside(ctx)
	if err != nil {
		return nil, err
	}
	c := &comparison{expected: audit.NewExpectation(), report: Report{Findings: map[audit.Finding]Found{}}}
	if c.bounds, err = o.Source.Bounds(ctx, o.Source.Log); err != nil {
		return nil, err
	}
	consumed := event.Positions{}
	for _, span := range c.bounds {
		consumed[span.Partition] = consumedTo(span)
	}

	err = o.Source.Read(ctx, c.bounds, m, func(partition event.Partition, e *source.Event[R]) error {
		c.report.Events++
		origin := e.Message.Origin()
		switch {
		case e.Message.Offset >= consumed[partition]:
			c.report.Note(audit.Pending, origin.String)
		case e.Defect != nil || setAside[origin]:
			c.report.Note(audit.DeadLettered, origin.String)
		case e.Storable():
			c.expected.Expect(o.Copy.Print(&e.Row))
			return nil
		}
		if e.Storable() {
			c.expected.Excuse(o.Copy.Print(&e.Row).Key)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	err = o.Copy.Scan(ctx, &c.report, func(rows []R) error {
		c.report.Rows += int64(len(rows))
		for i := range rows {
			row := o.Copy.Print(&rows[i])
			if finding, found := c.expected.Compare(row); found {
				c.report.Note(finding, func() string { return o.Copy.Describe(row.Key) })
			}
		}
		return nil
	})
	for key := range c.expected.Missing() {
		c.report.Note(audit.Missing, func() string { return o.Copy.Describe(key) })
	}
	return c, err
}

// setAside returns the dead-lettered events that were never replayed.
func (o *Operator[R]) setAside(ctx context.Context) (map[event.Origin]bool, error) {
	setAside := map[event.Origin]bool{}
	err := o.DeadLetters(ctx, everyLetter, &source.Meter{}, func(letter event.Letter) error {
		setAside[letter.Source.Origin()] = true
		return nil
	})
	if unlessNoTopic(err) != nil {
		return nil, err
	}
	resolutions, err := o.Ledger.Resolutions(ctx, o.Source.Group)
	for origin, how := range resolutions {
		setAside[origin] = how != event.Replayed
	}
	return setAside, err
}
