package task

import (
	"context"
	"iter"
	"log/slog"
	"sync"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// So many of a stream's events get log lines of their own in a minute.
const (
	defectsPerMinute  = 40
	outcomesPerMinute = 600
)

// lineLimit lets the first events of each minute be logged. It is safe for concurrent use.
type lineLimit struct {
	perMinute int

	mu     sync.Mutex
	since  time.Time
	logged int
}

func (l *lineLimit) allow() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.since) >= time.Minute {
		l.since = time.Now()
		l.logged = 0
	}
	l.logged++
	return l.logged <= l.perMinute
}

// logFirst calls line with the index of as many of a batch's events as limit allows, and gives the others
// to sum. Past the limit an event costs no lock.
func logFirst[T any](limit *lineLimit, events iter.Seq2[int, T], line func(int), sum func(int, T)) {
	allowed := true
	for i, e := range events {
		allowed = allowed && limit.allow()
		if allowed {
			line(i)
		} else {
			sum(i, e)
		}
	}
}

// LogDefects calls line for the first dead letters of each minute, and sums up a batch's others.
func (r Reporter) LogDefects(ctx context.Context, defects iter.Seq2[int, *event.Defect], line func(int)) {
	rest := map[event.Code]int{}
	logFirst(r.defectLines, defects, line, func(_ int, defect *event.Defect) { rest[defect.Code]++ })
	for code, events := range rest {
		r.Log.ErrorContext(ctx, "more dead letters", "code", string(code), "events", events)
	}
}

// LogOutcomes calls line at info for the first events of each minute, and sums up a batch's others.
// Those have their lines at debug.
func (r Reporter) LogOutcomes(ctx context.Context, spans []event.Span, outcomes iter.Seq2[int, event.Outcome], line func(int, slog.Level)) {
	if !r.Log.Enabled(ctx, slog.LevelInfo) {
		return
	}
	debug := r.Log.Enabled(ctx, slog.LevelDebug)
	var rest event.Tally
	logFirst(r.outcomeLines, outcomes, func(i int) { line(i, slog.LevelInfo) }, func(i int, outcome event.Outcome) {
		rest.Add(outcome)
		if debug {
			line(i, slog.LevelDebug)
		}
	})
	if rest != (event.Tally{}) {
		r.Log.InfoContext(ctx, "more events", "offsets", Spans(spans), "consumed", rest.Total(),
			"applied", rest.Applied, "skipped_duplicate", rest.Duplicate, "skipped_stale", rest.Stale)
	}
}
