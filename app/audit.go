package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// checksPerRecheck is how many checks pass, at least, before an incomplete copy is audited again.
const checksPerRecheck = 15

// turnPoll is how often a stream that is due asks whether the process is free to audit it.
const turnPoll = 100 * time.Millisecond

// auditTurns keeps a process to the memory of one audit.
var auditTurns task.Turns

// auditWhenDue audits the copy until ctx ends, on the instance that leads. Every instance reports
// the last verdict.
func (s *Stream[R]) auditWhenDue(ctx context.Context) {
	a := auditor[R]{Stream: s, schedule: audit.Schedule{Every: s.settings.verifyEvery, Soon: checksPerRecheck * s.settings.CheckEvery}}
	s.reporter.Observer.Audits(s.Name(), s.settings.verifyEvery)
	tick := min(s.settings.CheckEvery, s.settings.verifyEvery)
	task.Sleep(ctx, tick/2) // The first round may be only a moment away, and would audit a stream that has just joined.
	for failures := 0; task.AwaitRound(ctx, tick); {
		a.began = time.Time{}
		err := a.step(ctx)
		if err == nil || errors.Is(err, ports.ErrColumnsChanged) {
			failures = 0
			continue
		}
		wait := s.settings.Retry.After(failures)
		if !a.began.IsZero() && s.gate.Last() != nil { // An outage says nothing of what an audit costs.
			wait = max(wait, time.Since(a.began))
		}
		s.reporter.Retrying(ctx, fmt.Errorf("verify: %w", err), wait)
		task.Sleep(ctx, wait)
		failures++
	}
}

type auditor[R any] struct {
	*Stream[R]
	schedule audit.Schedule
	// began is when this step began an audit, if it did.
	began time.Time
	// reported is the time of the verdict that the observer has.
	reported time.Time
	// shape is the last that was seen, and reshaped when it changed.
	shape    string
	reshaped time.Time
	// mark is where the copy was when an audit was last due, and moved when it got there.
	mark  int64
	moved time.Time
}

func (a *auditor[R]) step(ctx context.Context) error {
	pass := a.gate.Last()
	if pass == nil {
		return nil
	}
	a.report(pass.Record().Audits.Verdict)
	// Any mark will do to rule an audit out, and this one costs no query.
	guess := a.moment(*pass, pass.Record().Audits.Mark+1)
	if a.reshaping(guess.Shape) || !a.loop.Leads() || a.schedule.Due(pass.Record().Audits, guess) == audit.NotDue {
		return nil
	}
	mark, err := a.readMark(task.InRound(ctx, a.settings.CheckEvery))
	if err != nil {
		return err
	}
	reason := a.schedule.Due(pass.Record().Audits, a.moment(*pass, mark))
	if reason == audit.NotDue {
		return nil
	}
	if wait, err := a.waitsForBacklog(ctx, mark); wait || err != nil {
		return err
	}
	done, err := auditTurns.Take(ctx, turnPoll)
	if err != nil {
		return err
	}
	defer done()

	// The last check may be from before the last audit ended.
	fresh, err := a.gate.Check(ctx)
	if err != nil {
		return err
	}
	moment := a.moment(fresh, mark)
	reason = a.schedule.Due(fresh.Record().Audits, moment)
	if reason == audit.NotDue || !a.loop.Leads() {
		return nil
	}
	return a.audit(ctx, fresh, moment, reason)
}

// reshaping reports whether the shape is so new that another instance may still write by the last.
func (a *auditor[R]) reshaping(shape string) bool {
	if a.shape != "" && shape != a.shape {
		a.reshaped = time.Now()
	}
	a.shape = shape
	return time.Since(a.reshaped) < checksPerPass*a.settings.CheckEvery
}

func (a *auditor[R]) report(verdict audit.Verdict) {
	if verdict.At.After(a.reported) {
		a.reported = verdict.At
		a.reporter.Observer.Verified(a.Name(), verdict)
	}
}

func (a *auditor[R]) moment(pass state.Pass[R], mark int64) audit.Moment {
	shape := pass.Sections[0].Definition.Digest() + pass.Source.Columns
	letters := cmp.Or(a.unresolvedLetters.Load(), new(pass.Record().Audits.Letters))
	return audit.Moment{Now: time.Now(), Shape: shape, Mark: mark, Letters: *letters}
}

// readMark returns a number that rises when an event is stored.
func (a *auditor[R]) readMark(ctx context.Context) (int64, error) {
	positions, err := a.state.Positions(ctx)
	var mark int64
	for _, offset := range positions {
		mark += offset
	}
	return mark, err
}

// waitsForBacklog leaves the machine to a copy that first catches up, for as long as it moves.
func (a *auditor[R]) waitsForBacklog(ctx context.Context, mark int64) (bool, error) {
	if mark != a.mark || a.moved.IsZero() {
		a.mark = mark
		a.moved = time.Now()
	}
	starts, err := a.state.Entries(ctx, ledger.Start)
	return len(ledger.OpenStarts(starts)) > 0 && time.Since(a.moved) < a.schedule.Soon, err
}

// audit records its verdict last, so one that is killed halfway is still due.
func (a *auditor[R]) audit(ctx context.Context, pass state.Pass[R], moment audit.Moment, reason audit.Reason) error {
	a.began = moment.Now
	asked := pass.Record().Audits.Asked
	c := a.newComparison(pass.Source, auditing, RebuildOptions{})
	if err := c.run(ctx); err != nil {
		return err
	}
	if _, err := a.takeCensus(ctx); err != nil {
		return err
	}
	if err := a.pruneLedger(ctx); err != nil {
		return err
	}

	verdict := c.report.Verdict(c.mended, time.Now().UTC())
	took := time.Since(moment.Now)
	err := a.updateHistory(ctx, func(h *audit.History) {
		if h.Asked == asked { // Otherwise an operator may have accepted the loss, and another audit follows.
			h.Vanished = verdict.Findings[audit.Vanished]
		}
		h.Verdict = verdict
		h.Took = took
		h.Shape = moment.Shape
		h.Mark = moment.Mark
		h.Letters = c.report.UnresolvedLetters
		h.Answered = max(h.Answered, asked)
	})
	if err != nil {
		return err
	}
	a.report(verdict)
	a.logVerdict(ctx, c.report, verdict, reason, took)
	return nil
}

func (a *auditor[R]) logVerdict(ctx context.Context, report Report, verdict audit.Verdict, reason audit.Reason, took time.Duration) {
	level := slog.LevelInfo
	if !verdict.Complete {
		level = slog.LevelWarn
	}
	attrs := []any{
		"drift", verdict.Drift(), "complete", verdict.Complete, "repaired", report.RepairedRows, "rows", report.Rows,
		"reason", string(reason), "duration", took.Round(time.Millisecond).String(),
	}
	for _, finding := range audit.Findings() {
		if cases := verdict.Findings[finding]; cases > 0 {
			attrs = append(attrs, string(finding), cases)
		}
	}
	if report.Unrepaired.Count > 0 {
		attrs = append(attrs, "refused", report.Unrepaired.Examples[0])
	}
	a.reporter.Log.Log(ctx, level, "verified", attrs...)
}
