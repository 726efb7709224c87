package app

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// LetterFilter selects dead letters by their source record.
type LetterFilter = event.LetterFilter

// DeadLetters gives each unresolved dead letter that matches filter to each. A
// record that was dead-lettered twice, as can happen after a crash, is given once.
func (s *Stream[R]) DeadLetters(ctx context.Context, filter LetterFilter, each func(event.Letter) error) error {
	if err := s.gate.Look(ctx); err != nil {
		return err
	}
	return s.matchingLetters(ctx, filter, &source.Meter{}, each)
}

func (s *Stream[R]) matchingLetters(ctx context.Context, filter LetterFilter, m *source.Meter, each func(event.Letter) error) error {
	if err := filter.Check(); err != nil {
		return err
	}
	return s.letters.Unresolved(ctx, m, func(letter event.Letter) error {
		if !filter.Matches(letter) {
			return nil
		}
		return each(letter)
	})
}

// Discard resolves the dead letters that match filter without applying them, and returns how
// many. They stay in the topic until it expires them. To discard every letter, set filter.All.
func (s *Stream[R]) Discard(ctx context.Context, filter LetterFilter) (int, error) {
	if filter.MatchesAll() && !filter.All {
		return 0, errors.New("the filter is empty: set its All to discard every letter")
	}
	if _, err := s.gate.Check(ctx); err != nil {
		return 0, err
	}
	var entries []ledger.Entry
	err := s.matchingLetters(ctx, filter, &source.Meter{}, func(letter event.Letter) error {
		entries = append(entries, ledger.Resolve(letter.ID(), event.Discarded))
		return nil
	})
	if err != nil {
		return 0, err
	}
	if err := s.state.Record(ctx, entries...); err != nil {
		return 0, err
	}
	return len(entries), s.letters.MoveBookmark(ctx)
}
