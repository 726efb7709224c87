package kafka

import (
	"strings"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/domain/definition"
)

// A copy signs its work in a group with "pinsync COPY PLACE". That is the name of its members'
// assignor, and the metadata of its offsets.
const signaturePrefix = "pinsync "

func signatureOf(owner definition.Owner) string {
	return signaturePrefix + owner.Copy.String() + " " + owner.Place
}

// ownerOf takes whatever is no signature for another program's.
func ownerOf(signature string) definition.Owner {
	rest, signed := strings.CutPrefix(signature, signaturePrefix)
	id, place, _ := strings.Cut(rest, " ")
	parsed, err := uuid.Parse(id)
	if !signed || err != nil {
		return definition.Owner{Foreign: true}
	}
	return definition.Owner{Copy: parsed, Place: place}
}

// signedBalancer is an assignor that only one copy offers. The broker admits a member only if it
// shares an assignor with the others, so even two copies that start at once cannot mix.
type signedBalancer struct {
	kgo.GroupBalancer
	signature string
}

func (b signedBalancer) ProtocolName() string { return b.signature }
