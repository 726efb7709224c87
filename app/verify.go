package app

import (
	"context"
	"errors"
	"hash/fnv"
	"math"

	"github.com/go-json-experiment/json"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Verify reads the topics from their start and compares them with the copy. It
// changes nothing, and a stream that is running causes no false drift. It keeps
// about 100 bytes for each row.
func (s *Stream[R]) Verify(ctx context.Context, progress Progress) (Report, error) {
	// Positions come first: whatever they cover is in the rows that are read later.
	stored, err := s.stored(ctx)
	if err != nil {
		return Report{}, err
	}
	c, err := s.compare(ctx, &meter{tell: progress}, func(bounds event.Span) int64 { return stored.Rest(bounds).From })
	if err != nil {
		return Report{}, err
	}
	err = s.auditor.checkProjects(ctx, &c.report, false)
	return c.report, err
}

// everything is the point up to which a rebuild takes events as consumed.
func everything(event.Span) int64 { return math.MaxInt64 }

type comparison struct {
	bounds   []event.Span
	expected *audit.Expectation
	report   Report
}

// compare judges every row against the events before consumedTo of their partition.
func (s *Stream[R]) compare(ctx context.Context, m *meter, consumedTo func(event.Span) int64) (*comparison, error) {
	setAside, err := s.setAsideOrigins(ctx)
	if err != nil {
		return nil, err
	}
	c := &comparison{expected: audit.NewExpectation(), report: Report{Findings: map[audit.Finding]Found{}}}
	if c.bounds, err = s.bounds(ctx); err != nil {
		return nil, err
	}
	consumed := event.Positions{}
	for _, span := range c.bounds {
		consumed[span.Partition] = consumedTo(span)
	}

	err = s.readItems(ctx, c.bounds, m, func(partition event.Partition, it *item[R]) error {
		c.report.Events++
		origin := it.message.Origin()
		switch {
		case it.message.Offset >= consumed[partition]:
			c.report.note(audit.Pending, origin.String)
		case it.defect != nil || setAside[origin]:
			c.report.note(audit.DeadLettered, origin.String)
		case it.live():
			c.expected.Expect(s.print(&it.row))
			return nil
		}
		if it.live() {
			key, _ := s.auditor.identify(&it.row)
			c.expected.Excuse(key)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	err = s.auditor.scan(ctx, &c.report, func(rows []R) error {
		c.report.Rows += int64(len(rows))
		for i := range rows {
			row := s.print(&rows[i])
			if finding, found := c.expected.Compare(row); found {
				c.report.note(finding, func() string { return s.auditor.describe(row.Key) })
			}
		}
		return nil
	})
	for key := range c.expected.Missing() {
		c.report.note(audit.Missing, func() string { return s.auditor.describe(key) })
	}
	return c, err
}

// setAsideOrigins returns the dead-lettered events that were never replayed.
func (s *Stream[R]) setAsideOrigins(ctx context.Context) (map[event.Origin]bool, error) {
	setAside := map[event.Origin]bool{}
	err := s.DeadLetters(ctx, LetterFilter{}, func(letter event.Letter) error {
		setAside[letter.Source.Origin()] = true
		return nil
	})
	if err != nil && !errors.Is(err, ports.ErrNoTopic) {
		return nil, err
	}
	resolutions, err := s.ledger.Resolutions(ctx, s.group)
	for origin, how := range resolutions {
		setAside[origin] = how != event.Replayed
	}
	return setAside, err
}

// print digests a row's exported fields, so a new dimension needs no code for it.
func (s *Stream[R]) print(row *R) audit.Print {
	key, version := s.auditor.identify(row)
	digest := fnv.New64a()
	if err := json.MarshalWrite(digest, row, json.Deterministic(true)); err != nil {
		// Only a damaged row, with invalid UTF-8 say, has no JSON; this makes it differ.
		_, _ = digest.Write([]byte(err.Error()))
	}
	return audit.Print{Key: key, Version: version, Digest: digest.Sum64()}
}
