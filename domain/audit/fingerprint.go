// Package audit holds the rules by which a copy is compared with its topics.
package audit

import (
	"cmp"

	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// Key identifies a row within its stream.
type Key [16]byte

// Fingerprint stands for a snapshot. It is small and holds no pointer, so that
// millions of them are cheap to keep.
type Fingerprint struct {
	Key     Key
	Version int64
	Digest  uint64
	// Time is for a store that keeps the latest snapshot rather than the highest
	// version, in Unix nanoseconds. It is no part of Digest, and 0 in other stores.
	Time int64
	// Omitted are the columns that the event leaves to the store's defaults.
	Omitted dimension.ColumnSet
}

// compare orders snapshots by version and then by time, whichever of them the store prefers.
func (f Fingerprint) compare(other Fingerprint) int {
	return cmp.Or(cmp.Compare(f.Version, other.Version), cmp.Compare(f.Time, other.Time))
}
