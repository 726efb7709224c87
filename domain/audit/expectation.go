// Package audit holds the rules by which a copy is compared with its topics.
package audit

import (
	"cmp"
	"iter"
)

// Key identifies a row within its stream.
type Key [16]byte

// Version orders the snapshots of a row, by its first number and then its second.
type Version [2]int64

func (v Version) compare(other Version) int {
	return cmp.Or(cmp.Compare(v[0], other[0]), cmp.Compare(v[1], other[1]))
}

// Print stands for a snapshot. It is small and holds no pointer, so that
// millions of them are cheap to keep.
type Print struct {
	Key     Key
	Version Version
	Digest  uint64
}

type entry struct {
	version  Version
	digest   uint64
	expected bool // an event that the store must have seen
	excused  bool // an event that the store may or may not have seen
	stored   bool
	sound    bool
}

// Expectation is what a copy should hold. Give it the events, in partition
// order, then Compare each stored row, then ask what is Missing.
type Expectation struct {
	entries map[Key]entry
}

// NewExpectation returns an Expectation of an empty copy.
func NewExpectation() *Expectation { return &Expectation{entries: map[Key]entry{}} }

// Expect notes a consumed event. The first of the highest version counts.
func (x *Expectation) Expect(event Print) {
	e := x.entries[event.Key]
	if !e.expected || event.Version.compare(e.version) > 0 {
		e.version, e.digest, e.expected = event.Version, event.Digest, true
		x.entries[event.Key] = e
	}
}

// Excuse notes an event that is not consumed yet or was dead-lettered, and so
// may explain a row that is ahead.
func (x *Expectation) Excuse(key Key) {
	e := x.entries[key]
	e.excused = true
	x.entries[key] = e
}

// Compare judges a stored row. It reports false if there is nothing to say.
func (x *Expectation) Compare(row Print) (Finding, bool) {
	e, known := x.entries[row.Key]
	if !known {
		return Expired, true
	}
	var finding Finding
	switch order := row.Version.compare(e.version); {
	case !e.expected, order > 0 && e.excused:
	case order > 0:
		finding = Ahead
	case order < 0:
		finding = Older
	case row.Digest != e.digest:
		finding = Different
	}
	e.stored, e.sound = true, !finding.Drift()
	x.entries[row.Key] = e
	return finding, finding != ""
}

// Missing yields the keys that were expected and never compared.
func (x *Expectation) Missing() iter.Seq[Key] {
	return func(yield func(Key) bool) {
		for key, e := range x.entries {
			if e.expected && !e.stored && !yield(key) {
				return
			}
		}
	}
}

// Repairs reports whether event is the one that a drifted row should equal. It
// says so once for each row.
func (x *Expectation) Repairs(event Print) bool {
	e := x.entries[event.Key]
	if !e.expected || e.sound || e.version != event.Version || e.digest != event.Digest {
		return false
	}
	e.sound = true
	x.entries[event.Key] = e
	return true
}
