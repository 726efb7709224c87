package app

import (
	"context"
	"errors"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// ReplayOptions says what to replay, and how.
type ReplayOptions struct {
	Filter LetterFilter
	// DryRun reports what would happen and changes nothing. On a dimension it
	// cannot foresee that the table would refuse a row.
	DryRun   bool
	Progress Progress
}

// ReplayReport counts replayed events by outcome. Those that are Dead stay listed.
type ReplayReport struct {
	event.Tally
	// Resolved counts the letters that are no longer listed.
	Resolved int
	// StillDead gives the reasons of the first few that are.
	StillDead []string
}

// Replay puts dead letters through the stream's handler and resolves those that
// it takes. It writes nothing to any topic: on the source, compaction would keep
// the old snapshot and other consumers would see it.
func (s *Stream[R]) Replay(ctx context.Context, opts ReplayOptions) (ReplayReport, error) {
	r := s.newReplay(opts, event.Replayed)
	err := s.waitingLetters(ctx, opts.Filter, &meter{tell: opts.Progress}, func(letter event.Letter) error {
		return r.add(ctx, letter, true)
	})
	if err == nil {
		err = r.flush(ctx)
	}
	return r.report, err
}

// ReplayCorrected is Replay for events that someone has mended. Each resolves the
// dead letter that its x-source-topic, x-original-partition and
// x-original-offset headers name, if there is one.
func (s *Stream[R]) ReplayCorrected(ctx context.Context, events []event.Message, opts ReplayOptions) (ReplayReport, error) {
	waiting := map[string]time.Time{}
	err := s.DeadLetters(ctx, LetterFilter{}, func(letter event.Letter) error {
		waiting[letter.Source.Origin().String()] = letter.Source.Timestamp
		return nil
	})
	if err != nil && !errors.Is(err, ports.ErrNoTopic) {
		return ReplayReport{}, err
	}

	r, m := s.newReplay(opts, event.Corrected), meter{tell: opts.Progress, total: int64(len(events))}
	for _, corrected := range events {
		m.advance(1)
		letter, named := event.ParseLetter(corrected)
		timestamp, listed := waiting[letter.Source.Origin().String()]
		if listed = listed && named; listed {
			letter.Source.Timestamp = timestamp
		}
		if !opts.Filter.matches(letter) {
			continue
		}
		if err := r.add(ctx, letter, listed); err != nil {
			return r.report, err
		}
	}
	err = r.flush(ctx)
	return r.report, err
}

// replay applies letters a batch at a time.
type replay[R any] struct {
	stream     *Stream[R]
	how        write
	resolution event.Resolution
	report     ReplayReport

	items  []*item[R]
	listed []bool
	bytes  int
}

func (s *Stream[R]) newReplay(opts ReplayOptions, resolution event.Resolution) *replay[R] {
	r := &replay[R]{stream: s, how: write{purpose: replaying}, resolution: resolution}
	if opts.DryRun {
		r.how.purpose = rehearsing
	}
	return r
}

// add takes a letter, which is listed if the ledger should hear of its success.
func (r *replay[R]) add(ctx context.Context, letter event.Letter, listed bool) error {
	it := r.stream.decode([]event.Message{letter.Source})[0]
	if letter.Truncated {
		it.setAside(event.Defectf(event.CodeTooLarge,
			"the letter was cut to fit its topic; replay a file with the whole value and no x-dlq-truncated header"))
	}
	r.items, r.listed, r.bytes = append(r.items, it), append(r.listed, listed), r.bytes+letter.Source.Size()
	if len(r.items) < r.stream.batchSize && r.bytes < maxBatchBytes {
		return nil
	}
	return r.flush(ctx)
}

// flush writes the ledger after the store. A crash between the two leaves
// letters listed, and replaying those again changes nothing.
func (r *replay[R]) flush(ctx context.Context) error {
	s := r.stream
	if _, err := s.settle(ctx, r.items, r.how); err != nil {
		return err
	}
	resolved := map[event.Resolution][]event.Origin{}
	for i, it := range r.items {
		r.report.Add(it.outcome)
		switch {
		case it.defect == nil && r.listed[i]:
			how := r.resolution
			if how == event.Replayed && it.outcome == event.Stale {
				how = event.Superseded // or Verify would expect it in place of the event that won
			}
			resolved[how] = append(resolved[how], it.message.Origin())
		case it.defect != nil && len(r.report.StillDead) < maxExamples:
			r.report.StillDead = append(r.report.StillDead, it.message.Origin().String()+": "+it.defect.Error())
		}
	}
	r.items, r.listed, r.bytes = nil, nil, 0
	if r.how.purpose == rehearsing {
		return nil
	}
	for how, letters := range resolved {
		if err := s.ledger.Resolve(ctx, s.group, how, letters); err != nil {
			return err
		}
		r.report.Resolved += len(letters)
	}
	return nil
}
