package operate

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// replay applies letters a batch at a time.
type replay[R any] struct {
	*Operator[R]
	dryRun, corrected bool
	report            ReplayReport

	events []*source.Event[R]
	listed []bool
	bytes  int
}

// add takes a letter, which is listed if the ledger should hear of its success.
func (r *replay[R]) add(ctx context.Context, letter event.Letter, listed bool) error {
	e := r.Source.Decode([]event.Message{letter.Source})[0]
	if letter.Truncated {
		e.Defect = event.Defectf(event.CodeTooLarge,
			"the letter was cut to fit its topic; replay a file with the whole value and no x-dlq-truncated header")
	}
	r.events, r.listed, r.bytes = append(r.events, e), append(r.listed, listed), r.bytes+letter.Source.Size()
	if len(r.events) < r.BatchSize && r.bytes < batch.MaxBytes {
		return nil
	}
	return r.flush(ctx)
}

// flush writes the ledger after the store. A crash between the two leaves
// letters listed, and replaying those again changes nothing.
func (r *replay[R]) flush(ctx context.Context) error {
	result, err := r.Copy.Replay(ctx, r.events, r.dryRun)
	if err != nil {
		return fmt.Errorf("store a batch: %w", err)
	}
	resolved := map[event.Resolution][]event.Origin{}
	for i, e := range r.events {
		r.report.Add(result.Outcomes[i])
		how, ok := event.ResolutionOf(result.Outcomes[i], r.corrected)
		switch {
		case ok && r.listed[i] && !r.dryRun:
			resolved[how] = append(resolved[how], e.Message.Origin())
		case !ok && len(r.report.StillDead) < maxExamples:
			r.report.StillDead = append(r.report.StillDead, e.Message.Origin().String()+": "+e.Defect.Error())
		}
	}
	r.events, r.listed, r.bytes = nil, nil, 0

	for how, letters := range resolved {
		if err := r.Ledger.Resolve(ctx, r.Source.Group, how, letters); err != nil {
			return err
		}
		r.report.Resolved += len(letters)
	}
	return nil
}
