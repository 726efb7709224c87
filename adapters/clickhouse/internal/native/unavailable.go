package native

import (
	"slices"

	"github.com/pin-chessboard/pinsync/ports"
)

// wholeServerCodes are those of a server that would refuse any other rows as well.
var wholeServerCodes = []int{
	164, // READONLY
	202, // TOO_MANY_SIMULTANEOUS_QUERIES
	225, // NO_ZOOKEEPER
	242, // TABLE_IS_READ_ONLY
	243, // NOT_ENOUGH_SPACE
	252, // TOO_MANY_PARTS
	279, // ALL_CONNECTION_TRIES_FAILED
	285, // TOO_FEW_LIVE_REPLICAS
	286, // UNSATISFIED_QUORUM_FOR_PREVIOUS_WRITE
	319, // UNKNOWN_STATUS_OF_INSERT
	497, // ACCESS_DENIED
	999, // KEEPER_EXCEPTION
}

// Is tells ports.ErrUnavailable.
func (e *Exception) Is(target error) bool {
	return target == ports.ErrUnavailable && slices.Contains(wholeServerCodes, e.Code)
}
