package native

import (
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/ports"
)

// The codes that have two meanings.
const (
	codeNotEnoughSpace = 243 // on the disk, or in a text that parseDateTime reads
	codeTooManyParts   = 252 // in the table, or partitions in one insert
)

// wholeServerCodes are those of a server that would refuse any other rows as well.
var wholeServerCodes = []int{
	164, // READONLY
	202, // TOO_MANY_SIMULTANEOUS_QUERIES
	225, // NO_ZOOKEEPER
	242, // TABLE_IS_READ_ONLY
	279, // ALL_CONNECTION_TRIES_FAILED
	285, // TOO_FEW_LIVE_REPLICAS
	286, // UNSATISFIED_QUORUM_FOR_PREVIOUS_WRITE
	319, // UNKNOWN_STATUS_OF_INSERT
	497, // ACCESS_DENIED
	999, // KEEPER_EXCEPTION
}

// limitCodes depend on the size of a statement and on the server's load. So one row may meet
// a limit that another passes, and still be sound.
var limitCodes = []int{
	158, // TOO_MANY_ROWS
	159, // TIMEOUT_EXCEEDED
	241, // MEMORY_LIMIT_EXCEEDED
	307, // TOO_MANY_BYTES
}

// Is tells ports.ErrUnavailable.
func (e *Exception) Is(target error) bool { return target == ports.ErrUnavailable && e.wholeServer() }

func (e *Exception) wholeServer() bool {
	switch e.Code {
	case codeNotEnoughSpace:
		return !e.InExpression
	case codeTooManyParts:
		return !e.TooLarge()
	}
	return slices.Contains(wholeServerCodes, e.Code)
}

// TooLarge reports whether the server may take the same rows a few at a time.
func (e *Exception) TooLarge() bool {
	return slices.Contains(limitCodes, e.Code) || e.Code == codeTooManyParts && strings.Contains(e.Message, "Too many partitions")
}

// MayBeData reports whether a row's values may be the cause. Only other data can tell.
func (e *Exception) MayBeData() bool { return !e.wholeServer() && !e.TooLarge() }
