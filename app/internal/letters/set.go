package letters

import (
	"hash/maphash"

	"github.com/pin-chessboard/pinsync/domain/event"
)

const firstSlots = 64

var seed = maphash.MakeSeed()

// Set is a set of origins that takes 11 to 22 bytes for each. Its zero value is empty.
//
// It keeps 64-bit hashes. Among a million origins, two share one in about one process in 40 million.
type Set struct {
	// slots is a hash table with linear probing, in which 0 is a free slot.
	slots []uint64
	count int
}

// Add puts origin in the set, and reports whether it is new.
func (s *Set) Add(origin event.Origin) bool {
	if s.count >= len(s.slots)/4*3 {
		s.grow()
	}
	hash := hashOf(origin)
	slot := s.slot(hash)
	if *slot == hash {
		return false
	}
	*slot = hash
	s.count++
	return true
}

// Has reports whether origin is in the set.
func (s *Set) Has(origin event.Origin) bool {
	return s.count > 0 && *s.slot(hashOf(origin)) != 0
}

// Len returns the number of origins.
func (s *Set) Len() int { return s.count }

// slot returns the slot that holds hash, or else the free one where it belongs.
func (s *Set) slot(hash uint64) *uint64 {
	mask := uint64(len(s.slots) - 1)
	i := hash & mask
	for s.slots[i] != 0 && s.slots[i] != hash {
		i = (i + 1) & mask
	}
	return &s.slots[i]
}

func (s *Set) grow() {
	old := s.slots
	s.slots = make([]uint64, max(firstSlots, 2*len(old)))
	for _, hash := range old {
		if hash != 0 {
			*s.slot(hash) = hash
		}
	}
}

func hashOf(origin event.Origin) uint64 { return max(1, maphash.Comparable(seed, origin)) }
