package consume

import (
	"context"
	"errors"
	"fmt"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

var errDeadLetterWrite = errors.New("write a dead letter")

// writeDeadLetters writes the letters that parts still need.
func (l *Loop[R]) writeDeadLetters(ctx context.Context, parts []*part[R]) error {
	var (
		owners   []*part[R]
		letters  []event.Letter
		messages []event.Message
	)
	for _, p := range parts {
		for _, e := range p.needLetters() {
			letter := event.Letter{Source: *e.Message, Defect: *e.Defect}
			owners, letters, messages = append(owners, p), append(letters, letter), append(messages, letter.Message(l.Source.LetterTopic))
		}
	}
	if len(letters) == 0 {
		return nil
	}
	if err := l.letterWriter.Acquire(ctx, 1); err != nil {
		return err
	}
	defer l.letterWriter.Release(1)

	var failure error
	for i, err := range l.Broker.Publish(ctx, messages) {
		if err = l.cutToFit(ctx, letters[i], err); err != nil {
			failure = fmt.Errorf("%w to %s: %w", errDeadLetterWrite, l.Source.LetterTopic, err)
		} else {
			owners[i].deadLettered[letters[i].Source.Offset] = true
		}
	}
	return failure
}

// cutToFit sends a letter again, ever smaller, while err says that it is too large.
func (l *Loop[R]) cutToFit(ctx context.Context, letter event.Letter, err error) error {
	for smaller := true; errors.Is(err, ports.ErrTooLarge) && smaller; {
		if letter, smaller = letter.Cut(); smaller {
			err = errors.Join(l.Broker.Publish(ctx, []event.Message{letter.Message(l.Source.LetterTopic)})...)
		}
	}
	return err
}

// warnOfMissingLetterTopic speaks up before the first defect halts a partition.
func (l *Loop[R]) warnOfMissingLetterTopic(ctx context.Context) {
	if _, err := l.Broker.Bounds(ctx, l.Source.LetterTopic); errors.Is(err, ports.ErrNoTopic) {
		l.Reporter.Log.WarnContext(ctx, "the first dead letter will halt its partition", "error", err)
	}
}
