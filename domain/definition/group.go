package definition

import (
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"
)

// Owner says whose a group's member is, or who committed an offset. The zero Owner is one that
// cannot be told: a member during a rebalance, or a pinsync that wrote format 1 or 2.
type Owner struct {
	// Foreign says that it is a program other than pinsync.
	Foreign bool
	Copy    uuid.UUID
	// Place is where the copy is within its server, such as a database and a schema.
	Place string
}

// Claim is how far a copy has taken a group.
type Claim string

const (
	// Unmet is a group that the copy has not joined.
	Unmet Claim = ""
	// Adopted is one that an operator has given it, whoever committed there.
	Adopted Claim = "adopted"
	// Held is one that it has joined.
	Held Claim = "held"
	// Unproven is one in which its positions prove nothing: it has brought them from another
	// group, or has seen another program in this one since.
	Unproven Claim = "unproven"
)

// ClaimOn returns the record's claim on a group.
func (r Record) ClaimOn(group string) Claim {
	if r.Group != group {
		return Unmet
	}
	return r.Claim
}

// SetClaim sets the record's claim, which is on one group at a time.
func (r *Record) SetClaim(group string, claim Claim) {
	r.Group = group
	r.Claim = claim
}

// The reasons why a copy may not join a group.
var (
	ErrForeignMember  = errors.New("another program is consuming in it")
	ErrOtherCopy      = errors.New("it belongs to another copy, and each copy needs its own group")
	ErrForeignOffsets = errors.New("another program has committed its offsets")
)

// GroupRefusal is the error of a copy that may not join its group. It wraps one of the reasons.
type GroupRefusal struct {
	Section, Group string
	Reason         error
	// Place is the other copy's, for ErrOtherCopy.
	Place string
}

func (g *GroupRefusal) Error() string {
	text := fmt.Sprintf("the consumer group %q is not this copy's: %v", g.Group, g.Reason)
	if g.Place != "" {
		text += fmt.Sprintf(" (the other is in %q)", g.Place)
	}
	return text
}

func (g *GroupRefusal) Unwrap() error { return g.Reason }

// Group is what a copy knows of its consumer group.
type Group struct {
	Section, Name       string
	Claim               Claim
	Members, Committers []Owner
	// HasPositions says that the store has consumed in this group, as one that is upgraded has.
	HasPositions bool
}

// CheckMembers returns a *GroupRefusal if own would consume beside another program or another copy.
func (g Group) CheckMembers(own Owner) error {
	for _, member := range g.Members {
		switch {
		case member.Foreign:
			return g.refuse(ErrForeignMember, "")
		case member != own && member != Owner{}:
			return g.refuse(ErrOtherCopy, member.Place)
		}
	}
	return nil
}

// Admit returns own's next claim, and a *GroupRefusal unless that is Held.
//
// Offsets count only until the group is taken, since an operator's reset looks like another
// program's commit. Those of a copy in the same place are of a store that was made again.
func (g Group) Admit(own Owner) (Claim, error) {
	if err := g.CheckMembers(own); err != nil {
		if g.Claim == Held && errors.Is(err, ErrForeignMember) {
			return Unproven, err // or the copy would take the group whenever that program restarts
		}
		return g.Claim, err
	}
	if g.Claim == Held || g.Claim == Adopted || g.Claim == Unmet && g.HasPositions {
		return Held, nil
	}
	if slices.ContainsFunc(g.Committers, func(c Owner) bool { return c.Foreign }) {
		return g.Claim, g.refuse(ErrForeignOffsets, "")
	}
	for _, committer := range g.Committers {
		if committer != (Owner{}) && committer.Copy != own.Copy && committer.Place != own.Place {
			return g.Claim, g.refuse(ErrOtherCopy, committer.Place)
		}
	}
	return Held, nil
}

func (g Group) refuse(reason error, place string) error {
	return &GroupRefusal{Section: g.Section, Group: g.Name, Reason: reason, Place: place}
}
