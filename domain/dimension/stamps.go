package dimension

import "github.com/pin-chessboard/pinsync/domain/event"

// Stamps holds the stamp of each stored entity.
type Stamps map[Key]Stamp

// StampsOf indexes rows, which are of distinct entities.
func StampsOf[R Row](rows []R) Stamps {
	stamps := make(Stamps, len(rows))
	for _, row := range rows {
		stamps[row.Key()] = row.Stamp()
	}
	return stamps
}

// Outcome says whether a snapshot would replace the stored one or is stale.
func (s Stamps) Outcome(key Key, offered Stamp) event.Outcome {
	if stored, exists := s[key]; exists && offered.Compare(stored) <= 0 {
		return event.Stale
	}
	return event.Applied
}
