package operate

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// repair writes what a comparison found wrong. It reads the topics again for the
// snapshots: keeping every one from the first reading would not fit in memory.
type repair[R any] struct {
	*comparison[R]
	opts RebuildOptions

	// raised are the rows to write under the version guard. lowered are those whose version goes down.
	raised, lowered []*source.Event[R]
	letters         []event.Letter
	bytes           int
}

func (r *repair[R]) run(ctx context.Context) error {
	needed := r.report.Findings[audit.LetterMissing].Count > 0 || r.report.Drift() > 0
	if r.opts.TrustLog {
		for key := range r.ahead {
			r.expected.Distrust(key)
			needed = true
		}
	}
	if !needed {
		return nil
	}

	consumed := r.consumed()
	err := r.Source.Read(ctx, r.extent.Bounds, r.meter, func(partition event.Partition, e *source.Event[R]) error {
		if e.Storable() {
			r.addRow(e)
		} else if r.only == nil && e.Message.Offset < consumed[partition] && r.lacksLetter(e) {
			r.letters = append(r.letters, event.Letter{Source: *e.Message, Defect: *e.Defect})
			r.bytes += e.Message.Size()
		}
		if len(r.raised)+len(r.lowered)+len(r.letters) < r.BatchSize && r.bytes < batch.MaxBytes {
			return nil
		}
		return r.flush(ctx)
	})
	if err != nil {
		return err
	}
	return r.flush(ctx)
}

func (r *repair[R]) addRow(e *source.Event[R]) {
	snapshot := r.Copy.Print(&e.Row)
	if !r.expected.Repairs(snapshot) {
		return
	}
	r.bytes += e.Message.Size()
	// Drop the message, whose value would keep its whole Kafka fetch in memory. A nil value would be a tombstone.
	e = &source.Event[R]{Message: &event.Message{Topic: e.Message.Topic, Value: []byte{}}, Row: e.Row, Meta: e.Meta}
	if timed, ok := r.Copy.(latestWins[R]); ok {
		if rival, ok := r.expected.Rival(snapshot); ok {
			if err := timed.Restamp(&e.Row, time.Unix(0, rival)); err != nil {
				e.Defect = &event.Defect{Reason: err.Error()}
			}
		}
	}
	if r.ahead[snapshot.Key] {
		r.lowered = append(r.lowered, e)
	} else {
		r.raised = append(r.raised, e)
	}
}

func (r *repair[R]) flush(ctx context.Context) error {
	raised, lowered, letters := r.raised, r.lowered, r.letters
	r.raised, r.lowered, r.letters, r.bytes = nil, nil, nil, 0
	if r.opts.DryRun {
		r.report.RepairedRows += int64(len(raised) + len(lowered))
		return nil
	}
	if err := cmp.Or(r.LetterWriter.Write(ctx, letters)...); err != nil {
		return fmt.Errorf("write a dead letter: %w", err)
	}
	if err := r.write(ctx, raised, r.Copy.Repair); err != nil {
		return err
	}
	return r.write(ctx, lowered, r.Copy.Overwrite)
}

func (r *repair[R]) write(ctx context.Context, events []*source.Event[R], write batch.Write[R]) error {
	if len(events) == 0 {
		return nil
	}
	result, err := batch.Settle(ctx, events, write)
	if err != nil {
		return fmt.Errorf("store a batch: %w", err)
	}
	r.report.RepairedRows += int64(result.Rows)
	r.report.RefreshedProjects += int64(result.Projects)
	for _, e := range events {
		if e.Defect != nil {
			r.report.Unrepaired.Add(func() string { return r.Copy.Describe(r.Copy.Print(&e.Row).Key) + ": " + e.Defect.Reason })
		}
	}
	return nil
}
