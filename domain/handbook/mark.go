package handbook

import "crypto/sha256"

// Mark is an event's entry in the inbox. The zero Mark stands for none.
type Mark [16]byte

// MarkOf returns the first half of the SHA-256 of the idempotency key
// "chessboard-handbook-sync:{kind}:{MessageId}", which keeps the inbox's index a
// quarter of the size. An event without a MessageId has no mark.
func MarkOf(kind Kind, messageID string) Mark {
	if messageID == "" {
		return Mark{}
	}
	key := append(make([]byte, 0, 128), "chessboard-handbook-sync:"...)
	key = append(key, kind.String()...)
	key = append(key, ':')
	sum := sha256.Sum256(append(key, messageID...))
	return Mark(sum[:len(Mark{})])
}
