// Package audit holds the rules by which a copy is compared with its topics.
package audit

import "cmp"

// Key identifies a row within its stream.
type Key [16]byte

// Version orders the snapshots of a row, by its first number and then its second.
type Version [2]int64

func (v Version) compare(other Version) int {
	return cmp.Or(cmp.Compare(v[0], other[0]), cmp.Compare(v[1], other[1]))
}

// Print is the fingerprint of a snapshot. It is small and holds no pointer, so that
// millions of them are cheap to keep.
type Print struct {
	Key     Key
	Version Version
	Digest  uint64
	// Time is for a store that keeps the latest snapshot rather than the highest
	// version, in Unix nanoseconds. It is no part of Digest, and 0 in other stores.
	Time int64
	// Omitted has a bit for each column that an event leaves to the store's default.
	Omitted uint64
}

// compare orders snapshots by version and then by time, whichever of them the store prefers.
func (p Print) compare(other Print) int {
	return cmp.Or(p.Version.compare(other.Version), cmp.Compare(p.Time, other.Time))
}
