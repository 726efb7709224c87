package audit

import "github.com/pin-chessboard/pinsync/domain/event"

const (
	// maxWaiting bounds the letters that one reading watches. The others have their turn once those are resolved.
	maxWaiting = 20_000
	// maxKeyBytes is more than any id.
	maxKeyBytes = 256
)

// WaitingLetters finds the dead letters that a newer event of their record has replaced. It goes by
// the Kafka key, since a letter's value may not be readable. The zero value is empty.
type WaitingLetters struct {
	byKey map[kafkaKey][]waitingLetter
	count int
}

type kafkaKey struct{ topic, key string }

type waitingLetter struct {
	origin  event.Origin
	version int64
	// record is that of the newer event, once replaced is set.
	record   Key
	replaced bool
}

// HasRoom reports whether another letter may be added.
func (w *WaitingLetters) HasRoom() bool { return w.count < maxWaiting }

// Add takes an unresolved letter, and its version or 0.
func (w *WaitingLetters) Add(letter event.Letter, version int64) {
	m := letter.Source
	if len(m.Key) == 0 || len(m.Key) > maxKeyBytes || letter.ID() != m.Origin() {
		return
	}
	if w.byKey == nil {
		w.byKey = map[kafkaKey][]waitingLetter{}
	}
	key := kafkaKey{m.Topic, string(m.Key)}
	w.byKey[key] = append(w.byKey[key], waitingLetter{origin: letter.ID(), version: version})
	w.count++
}

// See takes a consumed event that has changed its row.
func (w *WaitingLetters) See(e Event, key []byte) {
	letters := w.byKey[kafkaKey{e.Origin.Topic, string(key)}]
	for i, letter := range letters {
		// The timestamp keeps a topic that was made again from passing for its predecessor.
		if e.follows(letter.origin) && e.Origin.UnixMilli >= letter.origin.UnixMilli && e.Snapshot.Version >= letter.version {
			letters[i].record = e.Snapshot.Key
			letters[i].replaced = true
		}
	}
}

// Superseded returns the letters whose newer event is stored.
func (w *WaitingLetters) Superseded(stored func(Key) bool) []event.Origin {
	var superseded []event.Origin
	for _, letters := range w.byKey {
		for _, letter := range letters {
			if letter.replaced && stored(letter.record) {
				superseded = append(superseded, letter.origin)
			}
		}
	}
	return superseded
}
