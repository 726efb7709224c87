package operate

import (
	"context"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// overrule sets aside every event that would beat its record's last one. The ledger
// keeps them, so that later audits and the consumer agree.
func (c *comparison[R]) overrule(ctx context.Context, dryRun bool) error {
	if err := c.readDecisions(ctx); err != nil {
		return err
	}
	bounds, err := c.Source.Bounds(ctx, c.Source.Log)
	if err != nil {
		return err
	}
	eachSnapshot := func(each func(audit.Print, event.Origin)) error {
		return c.Source.Read(ctx, bounds, c.meter, func(_ event.Partition, e *source.Event[R]) error {
			origin := e.Message.Origin()
			if e.Storable() && (c.decided.counts(origin) || c.decided.resolved[origin] == event.Superseded) {
				if snapshot := c.Copy.Print(&e.Row); c.covers(snapshot.Key) {
					each(snapshot, origin)
				}
			}
			return nil
		})
	}

	last := audit.NewLastEvents()
	if err := eachSnapshot(last.See); err != nil {
		return err
	}
	var overruled []event.Origin
	err = eachSnapshot(func(snapshot audit.Print, origin event.Origin) {
		if last.Overrules(snapshot) {
			overruled, c.decided.overruled[origin] = append(overruled, origin), true
		}
	})
	if err != nil || dryRun {
		return err
	}
	return c.Book.Overrule(ctx, overruled)
}
