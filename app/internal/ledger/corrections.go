package ledger

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// NoteCorrections records rows that came from corrected events, which no topic holds.
// An entry has the row's key in place of a topic, and its version in place of an offset.
func (b Book) NoteCorrections(ctx context.Context, rows []audit.Print) error {
	entries := make([]event.Origin, len(rows))
	for i, row := range rows {
		entries[i] = event.Origin{Topic: uuid.UUID(row.Key).String(), Offset: row.Version[0]}
	}
	return b.write(ctx, correctionsSuffix, event.Corrected, entries)
}

// Corrections returns the key and version of each row given to NoteCorrections.
func (b Book) Corrections(ctx context.Context) ([]audit.Print, error) {
	entries, err := b.read(ctx, correctionsSuffix, event.Corrected)
	if err != nil {
		return nil, err
	}
	var rows []audit.Print
	for entry := range entries {
		key, err := uuid.Parse(entry.Topic)
		if err != nil {
			return nil, fmt.Errorf("the ledger has a correction of %q, which is no key", entry.Topic)
		}
		rows = append(rows, audit.Print{Key: audit.Key(key), Version: audit.Version{entry.Offset}})
	}
	return rows, nil
}
