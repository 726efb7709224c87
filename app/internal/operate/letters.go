package operate

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Filter chooses dead letters.
type Filter func(event.Letter) bool

// unlessNoTopic drops ErrNoTopic, so that a missing topic counts as an empty one.
func unlessNoTopic(err error) error {
	if errors.Is(err, ports.ErrNoTopic) {
		return nil
	}
	return err
}

// DeadLetters gives each unresolved dead letter that matches to each, once.
func (o *Operator[R]) DeadLetters(ctx context.Context, matches Filter, m *source.Meter, each func(event.Letter) error) error {
	return o.Letters.Waiting(ctx, m, func(letter event.Letter) error {
		if !matches(letter) {
			return nil
		}
		return each(letter)
	})
}

// Discard resolves the dead letters that match without applying them, and returns how many.
func (o *Operator[R]) Discard(ctx context.Context, matches Filter) (int, error) {
	var origins []event.Origin
	err := o.DeadLetters(ctx, matches, &source.Meter{}, func(letter event.Letter) error {
		origins = append(origins, letter.ID())
		return nil
	})
	if err != nil {
		return 0, err
	}
	if err := o.Book.Resolve(ctx, event.Discarded, origins); err != nil {
		return 0, err
	}
	return len(origins), o.Letters.MoveBookmark(ctx)
}
