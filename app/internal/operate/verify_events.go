package operate

import (
	"context"
	"maps"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// decisions are what the dead-letter topic and the ledger say of events.
type decisions struct {
	waiting   map[event.Origin]bool
	resolved  map[event.Origin]event.Resolution
	overruled map[event.Origin]bool
}

// counts reports whether a valid event should be in the copy: it is not overruled, and was
// either never a dead letter or was replayed.
func (d decisions) counts(origin event.Origin) bool {
	how, resolved := d.resolved[origin]
	return !d.overruled[origin] && (how == event.Replayed || !resolved && !d.waiting[origin])
}

func (c *comparison[R]) readDecisions(ctx context.Context) (err error) {
	c.decided.waiting = map[event.Origin]bool{}
	err = c.Letters.Waiting(ctx, &source.Meter{}, func(letter event.Letter) error {
		c.decided.waiting[letter.ID()] = true
		return nil
	})
	if unlessNoTopic(err) != nil {
		return err
	}
	c.report.UnresolvedLetters = int64(len(c.decided.waiting))
	if c.decided.resolved, err = c.Book.Resolutions(ctx); err != nil {
		return err
	}
	overruled, err := c.Book.Overruled(ctx)
	if maps.Copy(c.decided.overruled, overruled); err != nil {
		return err
	}
	corrections, err := c.Book.Corrections(ctx)
	for _, row := range corrections {
		c.expected.Allow(row)
	}
	return err
}

// readEvents builds the expectation, and reports the events that are not part of it.
func (c *comparison[R]) readEvents(ctx context.Context) error {
	var superseded []audit.Print
	consumed, due := c.consumed(), time.Now().Add(-c.Freshness)
	err := c.Source.Read(ctx, c.extent.Bounds, c.meter, func(partition event.Partition, e *source.Event[R]) error {
		var snapshot audit.Print
		if e.Storable() {
			snapshot = c.Copy.Print(&e.Row)
		}
		if !c.covers(snapshot.Key) {
			return nil
		}
		c.report.Events++

		origin, pending := e.Message.Origin(), e.Message.Offset >= consumed[partition]
		switch {
		case c.decided.overruled[origin]:
			c.report.Note(audit.Overruled, origin.String)
			return nil
		case pending && !c.expectPending:
			if c.report.Note(audit.Pending, origin.String); e.Message.Timestamp.Before(due) {
				c.report.Note(audit.Overdue, origin.String)
			}
		case !pending && c.lacksLetter(e):
			c.report.Note(audit.LetterMissing, origin.String)
		case e.Defect != nil || !c.decided.counts(origin):
			c.report.Note(audit.DeadLettered, origin.String)
		case e.Storable():
			c.expected.Expect(snapshot)
			return nil
		}

		switch how := c.decided.resolved[origin]; {
		case !e.Storable():
		case how == event.Superseded:
			superseded = append(superseded, snapshot)
		case how == event.Corrected:
			c.expected.Excuse(snapshot.Key)
		default:
			c.expected.Allow(snapshot)
		}
		return nil
	})
	for _, snapshot := range superseded {
		c.expected.ExpectSuperseded(snapshot)
	}
	return err
}

// consumed returns the offset in each partition before which every event is stored.
func (c *comparison[R]) consumed() event.Positions {
	consumed := event.Positions{}
	for _, bounds := range c.extent.Bounds {
		consumed[bounds.Partition] = c.stored.Rest(bounds).From
	}
	return consumed
}

// lacksLetter reports whether e is a defect that has no dead letter, resolved or not.
func (c *comparison[R]) lacksLetter(e *source.Event[R]) bool {
	return e.Defect != nil && !c.decided.waiting[e.Message.Origin()] && c.decided.resolved[e.Message.Origin()] == ""
}

// allowLateEvents allows the events from the positions in read on, and moves those to the topics' ends.
func (c *comparison[R]) allowLateEvents(ctx context.Context, read event.Positions) error {
	late, err := c.Source.Bounds(ctx, c.Source.Log)
	if err != nil {
		return err
	}
	for i, bounds := range late {
		late[i], read[bounds.Partition] = read.Rest(bounds), bounds.To
	}
	return c.Source.Read(ctx, late, &source.Meter{}, func(_ event.Partition, e *source.Event[R]) error {
		if e.Storable() {
			c.expected.Allow(c.Copy.Print(&e.Row))
		}
		return nil
	})
}
