package observe

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

type noObserver struct{}

func (noObserver) Started(string, []string)       {}
func (noObserver) Stored(ports.BatchReport)       {}
func (noObserver) Retrying(string)                {}
func (noObserver) Lag(string, string, time.Time)  {}
func (noObserver) Reachable(string, string, bool) {}
func (noObserver) Relayed(int)                    {}
func (noObserver) Backlog(ports.Backlog)          {}

func (noObserver) Span(ctx context.Context, _, _ string, _ []event.Trace) (context.Context, func(error)) {
	return ctx, func(error) {}
}
