package definition_test

import (
	"errors"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/definition"
)

func TestWhoMayJoinAGroup(t *testing.T) {
	type owners = []definition.Owner
	var (
		own     = definition.Owner{Copy: uuid.UUID{1}, Place: "pin.chessboard"}
		former  = definition.Owner{Copy: uuid.UUID{2}, Place: own.Place}
		clone   = definition.Owner{Copy: own.Copy, Place: "staging.chessboard"}
		other   = definition.Owner{Copy: uuid.UUID{3}, Place: "billing.chessboard"}
		foreign = definition.Owner{Foreign: true}
		unknown = definition.Owner{}
	)
	const unmet, adopted, held, unproven = definition.Unmet, definition.Adopted, definition.Held, definition.Unproven
	for name, c := range map[string]struct {
		group  definition.Group
		claim  definition.Claim
		reason error
	}{
		"a new group":                   {definition.Group{}, held, nil},
		"beside its own instance":       {definition.Group{Claim: held, Members: owners{own}}, held, nil},
		"during a rebalance":            {definition.Group{Claim: held, Members: owners{unknown}}, held, nil},
		"after an operator's reset":     {definition.Group{Claim: held, Committers: owners{foreign}}, held, nil},
		"after an upgrade and a reset":  {definition.Group{HasPositions: true, Committers: owners{foreign}}, held, nil},
		"after an earlier release":      {definition.Group{Committers: owners{unknown}}, held, nil},
		"as a store that is made again": {definition.Group{Committers: owners{former}}, held, nil},
		"as a store that has moved":     {definition.Group{Committers: owners{clone}}, held, nil},
		"once adopted":                  {definition.Group{Claim: adopted, Committers: owners{foreign, other}}, held, nil},

		"beside another program":               {definition.Group{Members: owners{foreign}}, unmet, definition.ErrForeignMember},
		"beside another program, when adopted": {definition.Group{Claim: adopted, Members: owners{foreign}}, adopted, definition.ErrForeignMember},
		"when another program has come back":   {definition.Group{Claim: held, Members: owners{foreign}}, unproven, definition.ErrForeignMember},
		"when that program has stopped again": {
			definition.Group{Claim: unproven, HasPositions: true, Committers: owners{own, foreign}}, unproven, definition.ErrForeignOffsets,
		},
		"after another program":             {definition.Group{Committers: owners{foreign}}, unmet, definition.ErrForeignOffsets},
		"beside another copy":               {definition.Group{Claim: held, Members: owners{other}}, unproven, definition.ErrOtherCopy},
		"beside one of its name":            {definition.Group{Members: owners{former}}, unmet, definition.ErrOtherCopy},
		"beside its own original":           {definition.Group{Claim: held, Members: owners{clone}}, unproven, definition.ErrOtherCopy},
		"beside one of its name that stays": {definition.Group{Members: owners{former}, Refused: time.Minute}, unproven, definition.ErrOtherCopy},
		"when that one has stopped":         {definition.Group{Claim: unproven, Committers: owners{former}}, unproven, definition.ErrOtherCopy},
		"beside another copy, when adopted": {definition.Group{Claim: adopted, Members: owners{other}}, unproven, definition.ErrOtherCopy},
		"upgraded, beside another program":  {definition.Group{HasPositions: true, Members: owners{foreign}}, unproven, definition.ErrForeignMember},
		"adopted, during a rebalance":       {definition.Group{Claim: adopted, Members: owners{unknown}}, adopted, definition.ErrRebalancing},
		"after another copy and a reset":    {definition.Group{Committers: owners{foreign, other}}, unmet, definition.ErrOtherCopy},
		"after another copy":                {definition.Group{Committers: owners{other}}, unmet, definition.ErrOtherCopy},
	} {
		claim, err := c.group.Admit(own)
		if claim != c.claim || !errors.Is(err, c.reason) {
			t.Errorf("%s: got %q and %v, want %q and %v", name, claim, err, c.claim, c.reason)
		}
	}
}

func TestAClaimIsOnOneGroup(t *testing.T) {
	var record definition.Record
	record.SetClaim("old", definition.Held)
	record.SetClaim("new", definition.Adopted)
	if before, now := record.ClaimOn("old"), record.ClaimOn("new"); before != definition.Unmet || now != definition.Adopted {
		t.Errorf("got %q and %q", before, now)
	}
}
