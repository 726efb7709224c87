package app

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
)

var (
	errNoEvents  = errors.New("the table has rows, and the topic has no event yet to hold its columns against")
	errAllFilled = errors.New("every column is filled")
)

// checkColumns returns a *definition.UnfilledColumns if the stream first meets a table whose rows have
// values that no event on the topic would give them. It reads no further than it must.
func (s *Stream[R]) checkColumns(ctx context.Context, pass state.Pass[R]) error {
	if pass.Record().ColumnsChecked {
		return nil
	}
	if upgraded, err := s.isUpgraded(ctx, pass.Identity); upgraded || err != nil {
		return err
	}
	filled, err := s.handler.FilledColumns(ctx)
	if err != nil {
		return err
	}
	unfilled := pass.Sections[0].Definition.Unaccepted(filled)
	if len(unfilled) == 0 {
		return nil
	}

	bounds, err := pass.Source.Bounds(ctx)
	if err != nil {
		return err
	}
	var sampled bool
	var defect *event.Defect
	err = pass.Source.Read(ctx, bounds, &source.Meter{}, func(_ event.Partition, e *source.Event[R]) error {
		defect = cmp.Or(defect, e.Defect)
		if !e.Storable() {
			return nil
		}
		sampled = true
		fills := s.handler.Fills(&e.Row)
		unfilled = slices.DeleteFunc(unfilled, func(column string) bool { return slices.Contains(fills, column) })
		if len(unfilled) == 0 {
			return errAllFilled
		}
		return nil
	})
	switch {
	case errors.Is(err, errAllFilled):
		return nil
	case err != nil:
		return err
	case sampled:
		return &definition.UnfilledColumns{Section: s.section(), Columns: unfilled}
	case defect != nil:
		return &definition.UnfilledColumns{Section: s.section(), Columns: unfilled, Defect: defect.Reason}
	default:
		return errNoEvents
	}
}

// isUpgraded reports whether all the table's values came from this stream, before definitions were recorded.
func (s *Stream[R]) isUpgraded(ctx context.Context, id state.Identity) (bool, error) {
	if id.Record().Definition != nil {
		return false, nil
	}
	consumed, err := s.hasConsumed(ctx)
	if !consumed || err != nil || s.settings.addedValues == nil {
		return consumed, err
	}
	foreign, err := s.settings.addedValues(ctx)
	return !foreign, err
}

// keepUpgradedColumns notes that the columns of an upgraded store need no check, before it gets a definition.
func (s *Stream[R]) keepUpgradedColumns(ctx context.Context, id state.Identity) error {
	if upgraded, err := s.isUpgraded(ctx, id); !upgraded || err != nil {
		return err
	}
	_, err := state.Update(ctx, s.state.Store, s.section(), func(record *definition.Record, _ definition.Records) error {
		record.ColumnsChecked = true
		return nil
	})
	return err
}
