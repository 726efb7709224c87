package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// trialTimeout ends the trial of a batch: an event may have been skipped because its write hangs.
const trialTimeout = 10 * time.Second

// DiscardOptions says what to discard, and how.
type DiscardOptions struct {
	Filter LetterFilter
	// DryRun reports what would happen and changes nothing.
	DryRun   bool
	Progress Progress
}

// DiscardReport counts the letters that were discarded or, in a dry run, would be.
type DiscardReport struct {
	Discarded int
	// WouldApply counts those among them that a replay would now apply.
	WouldApply int
	// Untried counts those of which that is not known, because of TrialError.
	Untried    int
	TrialError error
}

// Discard resolves the dead letters that match filter without applying them, and returns how
// many. To discard every letter, set filter.All. A Replay with Filter.Discarded takes it back.
func (s *Stream[R]) Discard(ctx context.Context, filter LetterFilter) (int, error) {
	return s.discard(ctx, DiscardOptions{Filter: filter}, func(source.Source[R], []event.Letter) {})
}

// DiscardWith is Discard, and also tries each letter in a write that stores nothing. A trial that
// fails does not hold up the discard.
func (s *Stream[R]) DiscardWith(ctx context.Context, opts DiscardOptions) (report DiscardReport, err error) {
	report.Discarded, err = s.discard(ctx, opts, func(src source.Source[R], letters []event.Letter) {
		s.tryLetters(ctx, src, letters, &report)
	})
	return report, err
}

// discard shows each batch to look before it resolves it.
func (s *Stream[R]) discard(ctx context.Context, opts DiscardOptions, look func(source.Source[R], []event.Letter)) (int, error) {
	switch {
	case opts.Filter.Discarded:
		return 0, errors.New("the filter selects letters that are discarded already")
	case opts.Filter.MatchesAll() && !opts.Filter.All:
		return 0, errors.New("the filter is empty: set its All to discard every letter")
	}
	pass, err := s.gate.Check(ctx)
	if err != nil {
		return 0, err
	}
	discarded := 0
	buffer := batch.Buffer[event.Letter]{Size: s.settings.BatchSize, Write: func(letters []event.Letter) error {
		look(pass.Source, letters)
		if !opts.DryRun {
			if err := s.resolve(ctx, letters, event.Discarded); err != nil {
				return err
			}
		}
		discarded += len(letters)
		return nil
	}}
	err = s.matchingLetters(ctx, opts.Filter, &source.Meter{Tell: opts.Progress}, func(letter event.Letter) error {
		return buffer.Add(letter, letter.Source.Size())
	})
	if err != nil {
		return discarded, err
	}
	if err := buffer.Flush(); err != nil || opts.DryRun {
		return discarded, err
	}
	return discarded, s.letters.MoveBookmark(ctx)
}

// resolve settles letters, all in one way.
func (s *Stream[R]) resolve(ctx context.Context, letters []event.Letter, how event.Resolution) error {
	if err := s.recheck(ctx); err != nil {
		return err
	}
	entries := make([]ledger.Entry, len(letters))
	for i, letter := range letters {
		entries[i] = ledger.Resolve(letter.ID(), how)
	}
	return s.state.Record(ctx, entries...)
}

// tryLetters adds to report what a replay would do. It writes no more once a trial has failed.
func (s *Stream[R]) tryLetters(ctx context.Context, src source.Source[R], letters []event.Letter, report *DiscardReport) {
	events := slices.DeleteFunc(decodeLetters(src, letters), func(e *source.Event[R]) bool { return !e.Storable() })
	if len(events) > 0 && report.TrialError == nil {
		ctx, cancel := context.WithTimeout(ctx, trialTimeout)
		defer cancel()
		_, report.TrialError = s.write(ctx, batch.Batch[R]{Events: events, Purpose: batch.Replay, DryRun: true})
	}
	if report.TrialError != nil {
		report.Untried += len(events)
		return
	}
	for _, e := range events {
		if e.Outcome == event.Applied {
			report.WouldApply++
		}
	}
}
