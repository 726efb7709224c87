package task

import (
	"context"
	"iter"
	"log/slog"
	"sync"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// maxDefectLines is how many dead letters get a log line of their own in a minute.
const maxDefectLines = 40

// DefectLog logs the first dead letters of each minute, and sums up the rest. The
// zero value works, and it is safe for concurrent use.
type DefectLog struct {
	mu     sync.Mutex
	since  time.Time
	logged int
}

// Log calls line with the index of as many of a batch's defects as may be logged.
func (d *DefectLog) Log(ctx context.Context, log *slog.Logger, defects iter.Seq2[int, *event.Defect], line func(int)) {
	rest := map[event.Code]int{}
	for i, defect := range defects {
		if d.allow() {
			line(i)
		} else {
			rest[defect.Code]++
		}
	}
	for code, events := range rest {
		log.ErrorContext(ctx, "more dead letters", "code", string(code), "events", events)
	}
}

func (d *DefectLog) allow() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.since) >= time.Minute {
		d.since = time.Now()
		d.logged = 0
	}
	d.logged++
	return d.logged <= maxDefectLines
}
