package operate

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// ReplayOptions says what to replay, and how.
type ReplayOptions struct {
	Matches Filter
	DryRun  bool
	Meter   *source.Meter
}

// ReplayReport counts replayed events by outcome.
type ReplayReport struct {
	event.Tally
	Resolved  int
	StillDead []string
}

// Replay applies dead letters as the consumer would, and resolves those that no longer fail.
func (o *Operator[R]) Replay(ctx context.Context, opts ReplayOptions) (ReplayReport, error) {
	r := replay[R]{Operator: o, dryRun: opts.DryRun}
	err := o.DeadLetters(ctx, opts.Matches, opts.Meter, func(letter event.Letter) error {
		return r.add(ctx, letter, letter.ID())
	})
	if err == nil {
		err = r.finish(ctx)
	}
	return r.report, err
}

// ReplayCorrected is Replay for events that someone has corrected. Each resolves the
// dead letter that its headers name, if there is one.
func (o *Operator[R]) ReplayCorrected(ctx context.Context, events []event.Message, opts ReplayOptions) (ReplayReport, error) {
	type listing struct {
		id       event.Origin
		produced time.Time
	}
	waiting := map[string]listing{}
	err := o.Letters.Waiting(ctx, &source.Meter{}, func(letter event.Letter) error {
		waiting[letter.ID().String()] = listing{letter.ID(), letter.Source.Timestamp}
		return nil
	})
	if unlessNoTopic(err) != nil {
		return ReplayReport{}, err
	}

	r := replay[R]{Operator: o, dryRun: opts.DryRun, corrected: true}
	opts.Meter.Expect(int64(len(events)))
	for _, corrected := range events {
		opts.Meter.Advance(1)
		letter, named := event.ParseLetter(corrected)
		var id event.Origin
		if listed, ok := waiting[letter.ID().String()]; ok && named {
			id, letter.Source.Timestamp = listed.id, listed.produced
		}
		if !opts.Matches(letter) {
			continue
		}
		if err := r.add(ctx, letter, id); err != nil {
			return r.report, err
		}
	}
	err = r.finish(ctx)
	return r.report, err
}
