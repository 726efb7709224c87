package letters

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/ledger"
	"github.com/pin-chessboard/pinsync/app/internal/progress"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// lookupSize is how many letters are looked up in the ledger at a time.
const lookupSize = 2000

// Reader finds the unresolved letters without reading the whole topic. It keeps a bookmark:
// an offset before which every letter is resolved, except for a few that the ledger lists
// as stragglers. It reads only those and what follows the bookmark.
type Reader struct {
	Log   ports.Log
	Topic string
	Book  ledger.Book
	// Store keeps the bookmark, as a position in Topic.
	Store progress.Store
}

// Waiting gives each unresolved letter to each, once for each source record.
func (r Reader) Waiting(ctx context.Context, m *source.Meter, each func(event.Letter) error) error {
	unread, err := r.unread(ctx)
	if err != nil {
		return err
	}
	return r.scan(ctx, unread.spans, m, func(_ event.Message, letter event.Letter) error { return each(letter) })
}

// unread is the part of the topic that may hold a waiting letter.
type unread struct {
	spans      []event.Span
	bounds     []event.Span
	stragglers map[event.Origin]bool
	// bookmark is nil if the store cannot keep one.
	bookmark event.Positions
}

func (r Reader) unread(ctx context.Context) (u unread, err error) {
	// Read the bookmark first. It is saved after the stragglers, so none that it has passed is missed.
	if u.bookmark, err = r.Store.Positions(ctx); err != nil {
		return u, err
	}
	if u.stragglers, err = r.Book.Stragglers(ctx); err != nil {
		return u, err
	}
	if u.bounds, err = r.Log.Bounds(ctx, r.Topic); err != nil {
		return u, err
	}
	places := slices.SortedFunc(maps.Keys(u.stragglers), func(a, b event.Origin) int { return cmp.Compare(a.Offset, b.Offset) })
	for _, bounds := range u.bounds {
		rest := u.bookmark.Rest(bounds)
		for _, place := range places {
			if place.Partition == bounds.Partition.Index && bounds.From <= place.Offset && place.Offset < rest.From {
				u.spans = append(u.spans, event.Span{Partition: bounds.Partition, From: place.Offset, To: place.Offset + 1})
			}
		}
		u.spans = append(u.spans, rest)
	}
	return u, nil
}

// scan gives each unresolved letter within spans to each, with the record that holds it.
func (r Reader) scan(ctx context.Context, spans []event.Span, m *source.Meter, each func(event.Message, event.Letter) error) error {
	var (
		lookup  = r.Book.NewLookup()
		seen    = map[event.Origin]bool{}
		records []event.Message
		size    int
	)
	flush := func() error {
		letters, origins := make([]event.Letter, len(records)), make([]event.Origin, len(records))
		for i, record := range records {
			letters[i], _ = event.ParseLetter(record) // a stray record stands for itself, so it can be discarded
			origins[i] = letters[i].ID()
		}
		resolved, err := lookup(ctx, origins)
		for i := 0; i < len(records) && err == nil; i++ {
			if !seen[origins[i]] && resolved[origins[i]] == "" {
				seen[origins[i]] = true
				err = each(records[i], letters[i])
			}
		}
		records, size = nil, 0
		return err
	}
	err := source.ReadMessages(ctx, r.Log, spans, m, func(_ event.Partition, messages []event.Message) error {
		for _, message := range messages {
			records, size = append(records, message), size+message.Size()
		}
		if len(records) < lookupSize && size < batch.MaxBytes {
			return nil
		}
		return flush()
	})
	if err != nil || len(records) == 0 {
		return err
	}
	return flush()
}
