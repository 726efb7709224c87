// Package letters is a stream's dead-letter topic: writing to it, and finding the
// letters in it that still wait.
package letters

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Writer writes dead letters.
type Writer struct {
	publisher ports.Publisher
	topic     string
	// turn lets one call write at a time. The broker may refuse letters for their combined
	// size, and a letter must be cut only if it is too large by itself.
	turn *semaphore.Weighted
}

// NewWriter returns a writer to topic.
func NewWriter(publisher ports.Publisher, topic string) *Writer {
	return &Writer{publisher: publisher, topic: topic, turn: semaphore.NewWeighted(1)}
}

// Write returns an error for each letter, nil if the broker has it.
func (w *Writer) Write(ctx context.Context, letters []event.Letter) []error {
	if len(letters) == 0 {
		return nil
	}
	if err := w.turn.Acquire(ctx, 1); err != nil {
		return slices.Repeat([]error{err}, len(letters))
	}
	defer w.turn.Release(1)

	messages := make([]event.Message, len(letters))
	for i, letter := range letters {
		messages[i] = letter.Message(w.topic)
	}
	errs := w.publisher.Publish(ctx, messages)
	for i, err := range errs {
		errs[i] = w.cutToFit(ctx, letters[i], err)
	}
	return errs
}

// cutToFit sends a letter again, ever smaller, while err says that it is too large.
func (w *Writer) cutToFit(ctx context.Context, letter event.Letter, err error) error {
	for errors.Is(err, ports.ErrTooLarge) {
		smaller, ok := letter.Cut()
		if !ok {
			break
		}
		letter = smaller
		err = w.publisher.Publish(ctx, []event.Message{letter.Message(w.topic)})[0]
	}
	return err
}
