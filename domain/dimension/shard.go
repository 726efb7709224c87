package dimension

import "encoding/binary"

// Shard is the keys whose hash lies from First to Last. The hash is so plain that a store can
// compute it too. The zero Shard has every key.
type Shard struct {
	// High and Low multiply the two halves of a key, read as big-endian numbers. The hash is the
	// sum, modulo 2^64.
	High, Low   uint64
	First, Last uint64
}

// Has reports whether key is in s.
func (s Shard) Has(key Key) bool {
	hash := s.High*binary.BigEndian.Uint64(key[:8]) + s.Low*binary.BigEndian.Uint64(key[8:])
	return s.First <= hash && hash <= s.Last
}
