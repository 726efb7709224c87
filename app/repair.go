package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

const (
	// maxRepairLines is how many of an audit's repairs get a log line of their own.
	maxRepairLines = 40
	// maxFollows is how often repairs go on to the newest events of their rows. After that the
	// consumer has found the repaired rows, unless it is as slow as all these writes.
	maxFollows = 4
)

// fix is an event to write over a damaged row.
type fix[R any] struct {
	event  *source.Event[R]
	origin event.Origin
	key    audit.Key
	// finding is what was wrong with the row. It is empty if an earlier fix answers for that.
	finding audit.Finding
}

// repair writes the right event of each drifted row and, if asked to, the dead letters that are missing.
func (r *reading[R]) repair(ctx context.Context, withLetters bool) error {
	fixes := batch.Buffer[fix[R]]{Size: r.settings.BatchSize, Write: func(fixes []fix[R]) error { return r.writeFixes(ctx, fixes) }}
	defects := batch.Buffer[defect]{Size: r.settings.BatchSize, Write: func(defects []defect) error { return r.writeLetters(ctx, defects) }}

	// The consumer goes on meanwhile. So the newer events of a drifted row are written too, both
	// those that came before its repair, and those that the repair may have been inserted after.
	cursor := r.events.ends()
	if r.scope() == audit.ConsumedEvents {
		cursor = r.events.consumed.Capped(cursor)
	}
	follow := func() (followed bool, err error) {
		err = r.events.readFrom(ctx, cursor, func(e audited[R]) error {
			if !r.expected.Follow(e.Event) {
				return nil
			}
			followed = true
			recent := r.fixOf(e)
			recent.event.Recent = true
			return fixes.Add(recent, e.decoded.Message.Size())
		})
		if err != nil {
			return false, err
		}
		return followed, fixes.Flush()
	}
	if _, err := follow(); err != nil {
		return err
	}

	shard := r.shard
	if withLetters {
		shard = nil
	}
	err := r.events.read(ctx, r.events.extent.Bounds, shard, r.meter, func(e audited[R]) error {
		m := e.decoded.Message
		switch {
		case r.expected.Repairs(e.Event):
			return fixes.Add(r.fixOf(e), m.Size())
		case withLetters && e.LacksLetter():
			return defects.Add(r.defectOf(e.decoded), m.Size())
		default:
			return nil
		}
	})
	if err != nil {
		return err
	}
	if err := cmp.Or(fixes.Flush(), defects.Flush()); err != nil {
		return err
	}
	for range maxFollows {
		if followed, err := follow(); !followed || err != nil {
			return err
		}
	}
	return nil
}

// fixOf leaves out e's message, whose value would keep its whole Kafka fetch in memory.
func (r *reading[R]) fixOf(e audited[R]) fix[R] {
	key := e.Snapshot.Key
	emptied := &event.Message{Topic: e.Origin.Topic, Value: []byte{}} // A nil value would be a tombstone.
	right := &source.Event[R]{Message: emptied, Row: e.decoded.Row, Meta: e.decoded.Meta}
	if at := r.expected.Time(key); at != e.Snapshot.Time {
		right.At = time.Unix(0, at)
	}
	return fix[R]{event: right, origin: e.Origin, key: key, finding: r.expected.BeginRepair(key)}
}

func (r *reading[R]) writeFixes(ctx context.Context, fixes []fix[R]) error {
	if r.opts.DryRun {
		for _, f := range fixes {
			if f.finding != "" {
				r.report.RepairedRows++
			}
		}
		return nil
	}
	if err := r.recheckColumns(ctx); err != nil {
		return err
	}
	// An operator may have set an event aside since it was read, and lowered its row.
	origins := make([]event.Origin, len(fixes))
	for i, f := range fixes {
		origins[i] = f.origin
	}
	decided, err := r.decisions(ctx, ledger.RangesOf(origins)...)
	if err != nil {
		return err
	}
	fixes = slices.DeleteFunc(fixes, func(f fix[R]) bool { return decided[f.origin].Barred() || decided[f.origin].Skips() })

	lowered := batch.Batch[R]{Purpose: batch.Overwrite}
	raised := batch.Batch[R]{Purpose: batch.Repair}
	for _, f := range fixes {
		if f.finding == audit.Ahead {
			lowered.Events = append(lowered.Events, f.event)
		} else {
			raised.Events = append(raised.Events, f.event)
		}
	}
	for _, b := range []batch.Batch[R]{lowered, raised} {
		if len(b.Events) == 0 {
			continue
		}
		result, err := r.write(ctx, b)
		if err != nil {
			return err
		}
		r.report.RefreshedProjects += int64(result.Projects)
	}
	return r.confirm(ctx, slices.DeleteFunc(fixes, func(f fix[R]) bool { return f.finding == "" }))
}

// confirm reads the rows back, since a trigger may change what is written, and counts those that are mended.
func (r *reading[R]) confirm(ctx context.Context, fixes []fix[R]) error {
	keys := make([]audit.Key, len(fixes))
	for i, f := range fixes {
		keys[i] = f.key
	}
	rows, err := r.handler.Rows(ctx, keys)
	if err != nil {
		return err
	}
	mended := map[audit.Key]bool{}
	for i := range rows {
		key := r.handler.Key(&rows[i])
		mended[key] = r.expected.Confirm(key, r.storedRow(&rows[i]))
	}

	var counted, unlogged int64
	for _, f := range fixes {
		name := func() string { return r.handler.Describe(f.key) }
		switch {
		case f.event.Defect != nil:
			r.report.Unrepaired.Add(1, func() string { return name() + ": " + f.event.Defect.Reason })
		case f.event.Outcome != event.Applied && mended[f.key]: // The consumer came first.
			r.mended[f.finding]++
		case !mended[f.key]:
			r.report.Unrepaired.Add(1, func() string { return name() + ": the store does not keep the row as it was written" })
		default:
			r.mended[f.finding]++
			r.report.RepairedRows++
			counted++
			if r.report.RepairedRows > maxRepairLines {
				unlogged++
			} else if r.mode == auditing {
				r.reporter.Log.WarnContext(ctx, "repaired", "row", name(), "finding", string(f.finding), "from", f.origin.String())
			}
		}
	}
	if r.mode == auditing && counted > 0 {
		r.reporter.Observer.Repaired(r.Name(), counted)
	}
	if r.mode == auditing && unlogged > 0 {
		r.reporter.Log.WarnContext(ctx, "more repairs", "rows", unlogged)
	}
	return nil
}

// repairProjects comes after the rows, so that no project takes the name of a damaged one.
func (c *comparison[R]) repairProjects(ctx context.Context) error {
	wrong := c.report.Findings[audit.ProjectName].Count
	if wrong == 0 || !c.repairs() || c.opts.DryRun {
		return nil
	}
	if err := c.recheck(ctx); err != nil {
		return err
	}
	before := c.report.RefreshedProjects
	if err := c.handler.RefreshProjects(ctx, c.lackedNames, &c.report); err != nil || c.mode != auditing {
		return err
	}
	if refreshed := c.report.RefreshedProjects - before; refreshed > 0 {
		c.reporter.Log.WarnContext(ctx, "repaired", "finding", string(audit.ProjectName), "projects", refreshed)
		c.reporter.Observer.Repaired(c.Name(), refreshed)
	}
	var after Report
	_, err := c.handler.AuditProjects(ctx, &after)
	c.mended[audit.ProjectName] = wrong - after.Findings[audit.ProjectName].Count
	return err
}
