package definition

import (
	"errors"
	"fmt"
	"slices"
	"time"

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
	// group, or has seen another program or another copy in this one.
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

// ErrRebalancing is the error of a copy that must ask again whose its group's members are.
var ErrRebalancing = errors.New("the consumer group is rebalancing, so it cannot be told whose its members are")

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

// handover is how long the instances of a store that was made again get to notice and leave.
const handover = time.Minute

// Group is what a copy knows of its consumer group.
type Group struct {
	Section, Name       string
	Claim               Claim
	Members, Committers []Owner
	// HasPositions says that the store has consumed in this group, as one that is upgraded has.
	HasPositions bool
	// Refused is for how long the copy has been turned away.
	Refused time.Duration
}

// CheckMembers returns a *GroupRefusal if own would consume beside another program or another copy.
func (g Group) CheckMembers(own Owner) error {
	rival := g.rival(own)
	switch {
	case rival.Foreign:
		return g.refuse(ErrForeignMember, "")
	case rival != Owner{}:
		return g.refuse(ErrOtherCopy, rival.Place)
	default:
		return nil
	}
}

// rival returns a member that is known not to be own's, or zero.
func (g Group) rival(own Owner) Owner {
	for _, member := range g.Members {
		if member != own && member != (Owner{}) {
			return member
		}
	}
	return Owner{}
}

// Admit returns own's next claim, and an error unless own may join. Offsets count only until the
// group is held, since an operator's reset looks like another program's commit.
func (g Group) Admit(own Owner) (Claim, error) {
	if err := g.CheckMembers(own); err != nil {
		return g.claimBeside(g.rival(own), own), err
	}
	switch {
	case g.held():
		return Held, nil
	case slices.Contains(g.Members, Owner{}):
		return g.Claim, ErrRebalancing
	case g.Claim == Adopted:
		return Held, nil
	}
	if err := g.checkCommitters(own); err != nil {
		return g.Claim, err
	}
	return Held, nil
}

func (g Group) held() bool { return g.Claim == Held || g.Claim == Unmet && g.HasPositions }

// claimBeside gives up any claim by which own would take the group when rival restarts. Only the
// adoption of another program's group stands, since that program is about to stop.
func (g Group) claimBeside(rival, own Owner) Claim {
	switch {
	case rival.Foreign && !g.held():
		return g.Claim
	case !rival.Foreign && rival.Place == own.Place && g.Refused < handover:
		return g.Claim
	default:
		return Unproven
	}
}

func (g Group) checkCommitters(own Owner) error {
	for _, committer := range g.Committers {
		madeAgain := g.Claim == Unmet && committer.Place == own.Place
		if committer.Copy != uuid.Nil && committer.Copy != own.Copy && !madeAgain {
			return g.refuse(ErrOtherCopy, committer.Place)
		}
	}
	if slices.ContainsFunc(g.Committers, func(c Owner) bool { return c.Foreign }) {
		return g.refuse(ErrForeignOffsets, "")
	}
	return nil
}

func (g Group) refuse(reason error, place string) error {
	return &GroupRefusal{Section: g.Section, Group: g.Name, Reason: reason, Place: place}
}
