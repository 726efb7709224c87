package audit

import (
	"maps"
	"math"

	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// Shard is the share of a copy's records that one reading of its topics keeps in memory. The
// first begins with all of them, and is narrowed until they fit. The zero Shard has them all, and
// cannot be narrowed.
type Shard struct{ dimension.Shard }

// FirstShard returns a shard of every record. Its hash is made of two random numbers, so that no choice of ids crowds one place.
func FirstShard(random func() uint64) *Shard {
	return &Shard{dimension.Shard{High: random() | 1, Low: random() | 1, Last: math.MaxUint64}}
}

// Has reports whether the record is in s.
func (s *Shard) Has(key Key) bool { return s.Shard.Has(dimension.Key(key)) }

// Next moves s on to the records that follow it, and reports false if there are none. Hashes are
// spread evenly, so the same width will do.
func (s *Shard) Next() bool {
	if s.Last == math.MaxUint64 {
		return false
	}
	width := s.Last - s.First
	s.First = s.Last + 1
	s.Last = s.First + min(width, math.MaxUint64-s.First)
	return true
}

// narrow leaves an eighth of s to the next shard.
func (s *Shard) narrow() { s.Last -= (s.Last - s.First) / 8 }

// trim deletes the records that have left s.
func trim[V any](records map[Key]V, s *Shard) {
	maps.DeleteFunc(records, func(key Key, _ V) bool { return !s.Has(key) })
}
