package operate

import (
	"hash/fnv"

	"github.com/go-json-experiment/json"
)

// Digest hashes a row's exported fields, so a new dimension needs no code for it.
func Digest[R any](row *R) uint64 {
	digest := fnv.New64a()
	if err := json.MarshalWrite(digest, row, json.Deterministic(true)); err != nil {
		// Only a damaged row, with invalid UTF-8 say, has no JSON; this makes it differ.
		_, _ = digest.Write([]byte(err.Error()))
	}
	return digest.Sum64()
}
