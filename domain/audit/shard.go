package audit

import (
	"hash/maphash"
	"maps"
	"math"
)

// Shard is the share of a copy's records that one reading of its topics keeps in memory. The
// first begins with all of them, and is narrowed until they fit.
type Shard struct {
	seed maphash.Seed
	// first and last bound the hashes of its keys.
	first, last uint64
}

// FirstShard returns a shard of every record.
func FirstShard() *Shard { return &Shard{seed: maphash.MakeSeed(), last: math.MaxUint64} }

// Has reports whether the record is in s.
func (s *Shard) Has(key Key) bool {
	if s.first == 0 && s.last == math.MaxUint64 {
		return true
	}
	hash := maphash.Comparable(s.seed, key)
	return s.first <= hash && hash <= s.last
}

// Next moves s on to the records that follow it, and reports false if there are none. Hashes are
// spread evenly, so the same width will do.
func (s *Shard) Next() bool {
	if s.last == math.MaxUint64 {
		return false
	}
	width := s.last - s.first
	s.first = s.last + 1
	s.last = s.first + min(width, math.MaxUint64-s.first)
	return true
}

// narrow leaves an eighth of s to the next shard.
func (s *Shard) narrow() { s.last -= (s.last - s.first) / 8 }

// trim deletes the records that have left s.
func trim[V any](records map[Key]V, s *Shard) {
	maps.DeleteFunc(records, func(key Key, _ V) bool { return !s.Has(key) })
}
