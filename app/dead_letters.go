package app

import (
	"context"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// LetterFilter selects dead letters by their source record.
type LetterFilter = event.LetterFilter

// DeadLetters gives each dead letter that matches filter to each: an unresolved one, unless
// filter.Discarded is set. A record that was dead-lettered twice, as after a crash, is given once.
func (s *Stream[R]) DeadLetters(ctx context.Context, filter LetterFilter, each func(event.Letter) error) error {
	return s.DeadLettersWith(ctx, ListOptions{Filter: filter}, each)
}

// ListOptions are those of [Stream.DeadLettersWith].
type ListOptions struct {
	Filter   LetterFilter
	Progress Progress
}

// DeadLettersWith is DeadLetters with options.
func (s *Stream[R]) DeadLettersWith(ctx context.Context, opts ListOptions, each func(event.Letter) error) error {
	if err := s.gate.Look(ctx); err != nil {
		return err
	}
	return s.matchingLetters(ctx, opts.Filter, &source.Meter{Tell: opts.Progress}, each)
}

func (s *Stream[R]) matchingLetters(ctx context.Context, filter LetterFilter, m *source.Meter, each func(event.Letter) error) error {
	if err := filter.Check(); err != nil {
		return err
	}
	return s.readLetters(ctx, filter.Discarded, m, func(letter event.Letter) error {
		if !filter.Matches(letter) {
			return nil
		}
		return each(letter)
	})
}

func (s *Stream[R]) readLetters(ctx context.Context, discarded bool, m *source.Meter, each func(event.Letter) error) error {
	if discarded {
		return s.letters.Discarded(ctx, m, each)
	}
	return s.letters.Unresolved(ctx, m, each)
}

// decodeLetters returns the event of each letter. One that was cut has a defect, even if it decodes.
func decodeLetters[R any](src source.Source[R], letters []event.Letter) []*source.Event[R] {
	messages := make([]event.Message, len(letters))
	for i, letter := range letters {
		messages[i] = letter.Source
	}
	events := src.Decode(messages)
	for i, letter := range letters {
		if letter.Truncated {
			events[i].Defect = event.Defectf(event.CodeTooLarge,
				"the letter was cut to fit its topic; replay a file with the whole value and no x-dlq-truncated header")
		}
	}
	return events
}
