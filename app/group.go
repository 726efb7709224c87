package app

import (
	"context"
	"errors"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/ports"
)

// Group returns the stream's consumer group.
func (s *Stream[R]) Group() string { return s.names.Group }

// AdoptGroup gives the copy its consumer group although another program has committed there. Run
// then moves those offsets, so that program must not be started on them again. Run still waits for
// as long as it is a member. AdoptGroup needs no broker.
func (s *Stream[R]) AdoptGroup(ctx context.Context) error {
	pass, err := s.gate.Check(ctx)
	if err != nil {
		return err
	}
	_, err = state.Update(ctx, s.state.Store, s.section(), func(record *definition.Record, all definition.Records) error {
		if record.ClaimOn(s.names.Group) != definition.Held {
			record.SetClaim(s.names.Group, definition.Adopted)
		}
		return all.Check(pass.Sections)
	})
	return err
}

// readGroup asks the broker and the store what they know of the group.
func (s *Stream[R]) readGroup(ctx context.Context, id state.Identity) (definition.Group, error) {
	members, err := s.names.Log.Members(ctx, s.names.Group)
	if err != nil {
		return definition.Group{}, err
	}
	return s.readOffsets(ctx, s.groupOf(id, members))
}

// readOffsets adds who has consumed in the group.
func (s *Stream[R]) readOffsets(ctx context.Context, group definition.Group) (_ definition.Group, err error) {
	group.Committers, err = s.names.Log.Committers(ctx, group.Name)
	if err != nil {
		return definition.Group{}, err
	}
	group.HasPositions, err = s.hasConsumed(ctx)
	return group, err
}

func (s *Stream[R]) groupOf(id state.Identity, members []ports.Member) definition.Group {
	group := definition.Group{Section: s.section(), Name: s.names.Group, Claim: id.Record().ClaimOn(s.names.Group)}
	for _, member := range members {
		group.Members = append(group.Members, member.Owner)
	}
	return group
}

// checkNoOtherCopy refuses a store whose group is another copy's. It is probably the wrong store, as
// when its schema was forgotten, and may yet reach the other's project table.
func (s *Stream[R]) checkNoOtherCopy(ctx context.Context, id state.Identity) error {
	if id.Record().ClaimOn(s.names.Group) == definition.Held {
		return nil
	}
	group, err := s.readGroup(ctx, id)
	if err != nil {
		return err
	}
	if _, err := group.Admit(id.Owner()); errors.Is(err, definition.ErrOtherCopy) {
		return err
	}
	return nil
}

var errClaimChanged = errors.New("another process has changed the copy's claim on its group")

// takeGroup returns the owner as which the stream may join its group, or why it may not. Only then
// is the definition recorded, so a process that is turned away has nothing to reconfigure.
func (s *Stream[R]) takeGroup(ctx context.Context, refused time.Duration) (definition.Owner, error) {
	pass, err := s.gate.Check(ctx)
	if err != nil {
		return definition.Owner{}, err
	}
	group, err := s.readGroup(ctx, pass.Identity)
	if err != nil {
		return definition.Owner{}, err
	}
	group.Refused = refused
	// Read the record again: a member that has just joined may be of a copy that had none before.
	pass.Identity, err = s.gate.Compare(ctx)
	if err != nil {
		return definition.Owner{}, err
	}
	group.Claim = pass.Record().ClaimOn(group.Name)
	claim, refusal := group.Admit(pass.Owner())
	if refusal != nil {
		return definition.Owner{}, errors.Join(refusal, s.changeClaim(ctx, group, claim))
	}
	if err := s.checkColumns(ctx, pass); err != nil {
		return definition.Owner{}, err
	}
	if err := s.recordDefinition(ctx, pass.Identity); err != nil {
		return definition.Owner{}, err
	}
	if err := s.changeClaim(ctx, group, claim); err != nil {
		return definition.Owner{}, err
	}
	pass, err = s.gate.Check(ctx)
	if err != nil {
		return definition.Owner{}, err
	}
	return pass.Owner(), nil
}

// changeClaim stores the next claim on a group, unless someone has made it yet another since it was read.
func (s *Stream[R]) changeClaim(ctx context.Context, group definition.Group, next definition.Claim) error {
	if next == group.Claim {
		return nil
	}
	_, err := state.Update(ctx, s.state.Store, s.section(), func(record *definition.Record, _ definition.Records) error {
		if claim := record.ClaimOn(group.Name); claim != group.Claim && claim != next {
			return errClaimChanged
		}
		record.SetClaim(group.Name, next)
		return nil
	})
	return err
}

// holdsGroup reports whether the stream may stay in the group that it joined as owner. An
// outage is no reason to leave.
func (s *Stream[R]) holdsGroup(ctx context.Context, owner definition.Owner) bool {
	if s.Refusal() != nil {
		return false
	}
	pass := s.gate.Last()
	if pass == nil {
		return true
	}
	if pass.Owner() != owner || pass.Record().ClaimOn(s.names.Group) != definition.Held {
		return false // The store was made again, or restored.
	}
	members, err := s.names.Log.Members(ctx, s.names.Group)
	return err != nil || s.groupOf(pass.Identity, members).CheckMembers(owner) == nil
}
