package letters

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// lookupSize is how many letters are looked up in the ledger at a time.
const lookupSize = 2000

// Reader finds the unresolved letters without reading the whole topic. It keeps a bookmark, as a
// position in that topic: an offset before which every letter is resolved, except for a few that
// the ledger lists as stragglers. It reads only those and what follows the bookmark.
type Reader struct {
	Stream source.Stream
	State  state.Group
}

// Unresolved gives each unresolved letter to each, once for each source record.
func (r Reader) Unresolved(ctx context.Context, m *source.Meter, each func(event.Letter) error) error {
	mark, err := r.bookmark(ctx)
	if err != nil {
		return err
	}
	var spans []event.Span
	for _, bounds := range mark.bounds {
		spans = append(spans, mark.unread(bounds)...)
	}
	return r.scan(ctx, spans, m, func(_ event.Message, letter event.Letter) error { return each(letter) })
}

// All gives each every letter that the topic holds, resolved or not, and as often as it holds it.
func (r Reader) All(ctx context.Context, m *source.Meter, each func(event.Letter) error) error {
	bounds, err := r.Stream.Log.Bounds(ctx, r.Stream.LetterTopic)
	if err != nil {
		return err
	}
	return r.Stream.ReadMessages(ctx, bounds, m, func(_ event.Partition, records []event.Message) error {
		for _, record := range records {
			letter, _ := event.ParseLetter(record)
			if err := each(letter); err != nil {
				return err
			}
		}
		return nil
	})
}

// Lost returns the offsets of the topic that may have held unresolved letters when they were
// removed, except those whose loss is accepted. It only reads.
func (r Reader) Lost(ctx context.Context) ([]event.Span, error) {
	known, err := r.State.Entries(ctx, ledger.Loss)
	var lost []event.Span
	for _, entry := range known {
		if !entry.Closed && entry.Origin.Topic == r.Stream.LetterTopic {
			lost = append(lost, entry.Span())
		}
	}
	return lost, err
}

// bookmark says which part of the topic may hold an unresolved letter.
type bookmark struct {
	positions  event.Positions
	stragglers map[event.Origin]bool
	bounds     []event.Span
}

func (r Reader) bookmark(ctx context.Context) (bookmark, error) {
	// Read the positions first. They are saved after the stragglers, so none that they have passed is missed.
	positions, err := r.State.Positions(ctx)
	if err != nil {
		return bookmark{}, err
	}
	entries, err := r.State.Entries(ctx, ledger.Straggler)
	if err != nil {
		return bookmark{}, err
	}
	stragglers := map[event.Origin]bool{}
	for _, entry := range entries {
		if !entry.Closed {
			stragglers[entry.Origin] = true
		}
	}
	bounds, err := r.Stream.Log.Bounds(ctx, r.Stream.LetterTopic)
	return bookmark{positions: positions, stragglers: stragglers, bounds: bounds}, err
}

// unread returns the offsets to read of one partition, in order.
func (b bookmark) unread(bounds event.Span) []event.Span {
	rest := b.positions.Rest(bounds)
	places := slices.SortedFunc(maps.Keys(b.stragglers), func(a, b event.Origin) int { return cmp.Compare(a.Offset, b.Offset) })
	var spans []event.Span
	for _, place := range places {
		if place.Partition == bounds.Partition.Index && bounds.From <= place.Offset && place.Offset < rest.From {
			spans = append(spans, event.Span{Partition: bounds.Partition, From: place.Offset, To: place.Offset + 1})
		}
	}
	return append(spans, rest)
}

// scan gives each unresolved letter within spans to each, with the record that holds it.
func (r Reader) scan(ctx context.Context, spans []event.Span, m *source.Meter, each func(event.Message, event.Letter) error) error {
	var seen Set
	buffer := batch.Buffer[event.Message]{Size: lookupSize, Write: func(records []event.Message) error {
		letters, decided, err := r.lookUp(ctx, records)
		if err != nil {
			return err
		}
		for i, letter := range letters {
			if decided[letter.ID()].Resolved() || !seen.Add(letter.ID()) {
				continue
			}
			if err := each(records[i], letter); err != nil {
				return err
			}
		}
		return nil
	}}
	err := r.Stream.ReadMessages(ctx, spans, m, func(_ event.Partition, records []event.Message) error {
		for _, record := range records {
			if err := buffer.Add(record, record.Size()); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return buffer.Flush()
}

// lookUp returns the letter in each record, and which of them are resolved.
func (r Reader) lookUp(ctx context.Context, records []event.Message) ([]event.Letter, ledger.Decisions, error) {
	letters := make([]event.Letter, len(records))
	ids := make([]event.Origin, len(records))
	for i, record := range records {
		letters[i], _ = event.ParseLetter(record) // A stray record stands for itself, so it can be discarded.
		ids[i] = letters[i].ID()
	}
	entries, err := r.State.EntriesIn(ctx, ledger.RangesOf(ids), ledger.Letter)
	decided := ledger.Decisions{}
	decided.Add(entries)
	return letters, decided, err
}
