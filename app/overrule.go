package app

import (
	"context"
	"math/rand/v2"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// trustLog overrules every event that would beat its record's last one.
func (c *comparison[R]) trustLog(ctx context.Context) error {
	shard := audit.FirstShard(rand.Uint64)
	var changed bool
	for first := true; first || shard.Next(); first = false {
		events, err := c.takeSnapshot(ctx, func(event.Letter) {})
		if err != nil {
			return err
		}
		last := audit.NewLastEvents(shard, c.recordsPerReading/2) // Its map is garbage, not yet freed, when the next is made.
		err = events.read(ctx, events.extent.Bounds, nil, c.meter, func(e audited[R]) error {
			last.See(e.Event)
			return nil
		})
		if err != nil {
			return err
		}
		entries, err := events.overrule(ctx, last.Overrules)
		if err != nil {
			return err
		}
		changed = changed || entries > 0
	}
	if !changed {
		return nil
	}
	return c.waitForConsumers(ctx)
}

// settleOutranked overrules the lower versions of the outranked records, and compares the shard again.
func (r *reading[R]) settleOutranked(ctx context.Context) error {
	if len(r.outranked) == 0 {
		return nil
	}
	if _, err := r.events.overrule(ctx, r.outranked.Overrules); err != nil {
		return err
	}
	if err := r.waitForConsumers(ctx); err != nil {
		return err
	}
	r.first = false
	r.findings = &Report{} // The report keeps what was found before.
	return r.compare(ctx)
}

// overrule has the ledger say of each event what overrules does, so that audits and consumers agree.
// It returns how many decisions that changes.
func (s *snapshot[R]) overrule(ctx context.Context, overrules func(audit.Event) bool) (changes int, err error) {
	buffer := batch.Buffer[ledger.Entry]{Size: s.settings.BatchSize, Write: func(entries []ledger.Entry) error {
		if err := s.recheck(ctx); err != nil {
			return err
		}
		return s.state.Record(ctx, entries...)
	}}
	err = s.read(ctx, s.extent.Bounds, nil, s.meter, func(e audited[R]) error {
		if overrules(e.Event) == e.Decision.Overruled {
			return nil
		}
		changes++
		switch {
		case s.opts.DryRun:
			s.dryChanges.Add(e.Origin)
			return nil
		case e.Decision.Overruled:
			return buffer.Add(ledger.Reinstate(e.Origin), 0)
		default:
			return buffer.Add(ledger.Overrule(e.Origin), 0)
		}
	})
	if err != nil {
		return 0, err
	}
	return changes, buffer.Flush()
}

// waitForConsumers returns once no running consumer goes by what the ledger said before.
func (c *comparison[R]) waitForConsumers(ctx context.Context) error {
	members, err := c.names.Log.Members(ctx, c.names.Group)
	if err != nil || len(members) == 0 || c.opts.DryRun {
		return err
	}
	task.Sleep(ctx, checksPerPass*c.settings.CheckEvery)
	return ctx.Err()
}
