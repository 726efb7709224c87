package operate

import (
	"context"
	"errors"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Filter chooses dead letters.
type Filter func(event.Letter) bool

func everyLetter(event.Letter) bool { return true }

// unlessNoTopic takes a topic that does not exist for an empty one.
func unlessNoTopic(err error) error {
	if errors.Is(err, ports.ErrNoTopic) {
		return nil
	}
	return err
}

// DeadLetters gives each unresolved dead letter that matches to each, once.
func (o *Operator[R]) DeadLetters(ctx context.Context, matches Filter, m *source.Meter, each func(event.Letter) error) error {
	resolved, err := o.Ledger.Resolutions(ctx, o.Source.Group)
	if err != nil {
		return err
	}
	bounds, err := o.Source.Log.Bounds(ctx, o.Source.LetterTopic)
	if err != nil {
		return err
	}
	seen := map[event.Origin]bool{}
	return source.ReadMessages(ctx, o.Source.Log, bounds, m, func(_ event.Partition, messages []event.Message) error {
		for _, message := range messages {
			letter, _ := event.ParseLetter(message) // a stray record stands for itself, so it can be discarded
			origin := letter.Source.Origin()
			if seen[origin] || resolved[origin] != "" || !matches(letter) {
				continue
			}
			seen[origin] = true
			if err := each(letter); err != nil {
				return err
			}
		}
		return nil
	})
}

// Discard resolves the dead letters that match without applying them, and returns how many.
func (o *Operator[R]) Discard(ctx context.Context, matches Filter) (int, error) {
	var origins []event.Origin
	err := o.DeadLetters(ctx, matches, &source.Meter{}, func(letter event.Letter) error {
		origins = append(origins, letter.Source.Origin())
		return nil
	})
	if err != nil {
		return 0, err
	}
	var discarded int
	for chunk := range slices.Chunk(origins, o.BatchSize) {
		if err := o.Ledger.Resolve(ctx, o.Source.Group, event.Discarded, chunk); err != nil {
			return discarded, err
		}
		discarded += len(chunk)
	}
	return discarded, nil
}
