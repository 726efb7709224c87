package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// CheckDefinition returns a *definition.Mismatch if the store has recorded another definition
// than the stream's. Every other method makes this check itself. It needs no broker, and passes
// on a store that is not migrated.
func (s *Stream[R]) CheckDefinition(ctx context.Context) error {
	_, err := s.gate.Compare(ctx)
	if errors.Is(err, ports.ErrNotMigrated) {
		return nil
	}
	return err
}

// Reconfigure records the stream's definition in place of the stored one, and returns how they
// differed. Consumers with the old one stop within twice their CheckEvery. The positions and all that
// was decided about events go along to a new group. It needs no broker.
func (s *Stream[R]) Reconfigure(ctx context.Context) ([]definition.Difference, error) {
	id, err := s.gate.Identify(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := s.gate.Fit(ctx); err != nil {
		return nil, err
	}
	// This comes first, so that a Reconfigure which is killed can be run again.
	for _, before := range append(id.Records.Rivals(id.Sections[0]), id.Record()) {
		if group := before.Definition[definition.GroupKey]; group != "" && group != s.names.Group {
			if err := s.inherit(ctx, state.Group{Store: s.state.Store, Name: group}); err != nil {
				return nil, fmt.Errorf("carry over the state of group %s: %w", group, err)
			}
		}
	}
	if err := s.keepUpgradedColumns(ctx, id); err != nil {
		return nil, err
	}
	if err := state.Replace(ctx, s.state.Store, id.Sections...); err != nil {
		return nil, err
	}
	return id.Records.Compare(id.Sections), nil
}

// inherit copies another group's ledger and positions.
func (s *Stream[R]) inherit(ctx context.Context, from state.Group) error {
	// Read the positions first and write them last: a loss is in the ledger before they pass it.
	positions, err := from.Positions(ctx)
	if err != nil {
		return err
	}
	for _, kind := range ledger.Kinds() {
		entries, err := from.Entries(ctx, kind)
		if err != nil {
			return err
		}
		if err := s.state.Record(ctx, entries...); err != nil {
			return err
		}
	}
	// Positions would make the group look like one that this store has always consumed in.
	_, err = state.Update(ctx, s.state.Store, s.section(), func(record *definition.Record, _ definition.Records) error {
		if record.ClaimOn(s.names.Group) == definition.Unmet {
			record.SetClaim(s.names.Group, definition.Unproven)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.state.SavePositions(ctx, positions)
}

func (s *Stream[R]) section() string { return s.gate.Sections[0].Name }

// checkForWriting is the gate's check for a command that writes rows. The first such command
// records the definition. Its source is also good for errNoEvents.
func (s *Stream[R]) checkForWriting(ctx context.Context, dryRun bool) (source.Source[R], error) {
	pass, err := s.gate.Check(ctx)
	if err != nil {
		return source.Source[R]{}, err
	}
	if err := s.checkNoOtherCopy(ctx, pass.Identity); err != nil {
		return source.Source[R]{}, err
	}
	if err := s.checkColumns(ctx, pass); err != nil || dryRun {
		return pass.Source, err
	}
	return pass.Source, s.recordDefinition(ctx, pass.Identity)
}

// recordDefinition is for when checkColumns has passed.
func (s *Stream[R]) recordDefinition(ctx context.Context, id state.Identity) error {
	_, err := state.Update(ctx, s.state.Store, s.section(), func(record *definition.Record, all definition.Records) error {
		record.Definition = id.Sections[0].Definition
		record.ColumnsChecked = true
		return all.Check(id.Sections)
	})
	if err != nil {
		return err
	}
	return state.RecordDefinitions(ctx, s.state.Store, id.Sections[1:]...)
}

// hasConsumed reports whether the store has a position in the stream's group and topics. An earlier
// release's bookmark in the dead-letter topic is not one.
func (s *Stream[R]) hasConsumed(ctx context.Context) (bool, error) {
	positions, err := s.state.Positions(ctx)
	if errors.Is(err, ports.ErrNotMigrated) {
		return false, nil
	}
	for partition := range positions {
		if slices.Contains(s.Topics(), partition.Topic) {
			return true, err
		}
	}
	return false, err
}
