package consume

import (
	"context"
	"errors"
	"fmt"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

var errDeadLetterWrite = errors.New("write a dead letter")

// writeDeadLetters writes the letters that parts still need.
func (m *member[R]) writeDeadLetters(ctx context.Context, parts []*part[R], decided ledger.Decisions) error {
	var (
		owners   []*part[R]
		needed   []event.Letter
		reopened []ledger.Entry
	)
	for _, p := range parts {
		events := p.needLetters()
		if len(events) == 0 {
			continue
		}
		if err := m.confirmColumns(ctx, p); err != nil {
			return err
		}
		for _, e := range events {
			owners = append(owners, p)
			needed = append(needed, event.Letter{Source: *e.Message, Defect: *e.Defect})
			if origin := e.Message.Origin(); decided[origin].ReopensOnFailure() {
				reopened = append(reopened, ledger.Reopen(origin))
			}
		}
	}
	// The ledger goes first, or the bookmark could pass the new letter as a resolved one.
	if err := m.State.Record(ctx, reopened...); err != nil {
		return err
	}

	var failure error
	for i, err := range m.Letters.Write(ctx, needed) {
		if err != nil {
			failure = fmt.Errorf("%w to %s: %w", errDeadLetterWrite, m.source.LetterTopic, err)
		} else {
			owners[i].deadLettered[needed[i].Source.Origin()] = new(needed[i].Defect)
		}
	}
	return failure
}

// confirmColumns returns ports.ErrColumnsChanged if the defects in p may come of columns that the table
// no longer had when p arrived: a producer may use a new column the moment that it exists.
func (m *member[R]) confirmColumns(ctx context.Context, p *part[R]) error {
	if p.columns == "" {
		return nil
	}
	pass, err := m.Gate.CheckSince(ctx, p.arrived)
	if err == nil && pass.Source.Columns != p.columns {
		return ports.ErrColumnsChanged
	}
	return err
}
