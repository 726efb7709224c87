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
		owners []*part[R]
		needed []event.Letter
	)
	for _, p := range parts {
		for _, e := range p.needLetters() {
			owners, needed = append(owners, p), append(needed, event.Letter{Source: *e.Message, Defect: *e.Defect})
		}
	}
	var failure error
	for i, err := range l.Letters.Write(ctx, needed) {
		if err != nil {
			failure = fmt.Errorf("%w to %s: %w", errDeadLetterWrite, l.Source.LetterTopic, err)
		} else {
			owners[i].deadLettered[needed[i].Source.Offset] = true
		}
	}
	return failure
}

// warnOfMissingLetterTopic speaks up before the first defect halts a partition.
func (l *Loop[R]) warnOfMissingLetterTopic(ctx context.Context) {
	if _, err := l.Broker.Bounds(ctx, l.Source.LetterTopic); errors.Is(err, ports.ErrNoTopic) {
		l.Reporter.Log.WarnContext(ctx, "the first dead letter will halt its partition", "error", err)
	}
}
