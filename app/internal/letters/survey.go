package letters

import (
	"context"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// maxRuns bounds the stragglers of a partition, since each costs a fetch of its own.
const maxRuns = 200

// View is the topic's bounds and its marks at one time.
type View struct {
	marks  ledger.Marks
	bounds []event.Span
}

// View reads no letter. With ports.ErrNoTopic it returns the marks all the same.
func (r Reader) View(ctx context.Context) (View, error) {
	// The bookmark is written after the stragglers and read before them, so none that it has passed is missed.
	entries, err := r.State.Entries(ctx, ledger.Bookmark, ledger.Straggler)
	if err != nil {
		return View{}, err
	}
	marks := slices.DeleteFunc(entries, func(e ledger.Entry) bool { return e.Origin.Topic != r.Stream.LetterTopic })
	bounds, err := r.Stream.Log.Bounds(ctx, r.Stream.LetterTopic)
	return View{marks: marks, bounds: bounds}, err
}

// Equal reports whether neither the topic nor its marks differ.
func (v View) Equal(other View) bool {
	return slices.Equal(v.bounds, other.bounds) && len(v.marks) == len(other.marks) && len(v.marks.Without(other.marks)) == 0
}

// Open returns how many offsets a survey would read: no fewer than there are unresolved letters.
func (v View) Open() int64 {
	var offsets int64
	for _, bounds := range v.bounds {
		for _, span := range v.marks.Open(bounds) {
			offsets += span.To - span.From
		}
	}
	return offsets
}

// HasBookmark reports whether every partition has one. Until then, no letter counts as lost.
func (v View) HasBookmark() bool {
	return !slices.ContainsFunc(v.bounds, func(bounds event.Span) bool {
		_, known := v.marks.Next(bounds.Partition)
		return !known
	})
}

// survey is what was found in the offsets that a View leaves open.
type survey struct {
	View
	// unresolved are the offsets that hold an unresolved letter, and empty those that hold no record.
	unresolved, empty runs
	// unseen are the open offsets that the scan has yet to reach, in its order.
	unseen []event.Span
}

// survey gives each every copy of an unresolved letter.
func (r Reader) survey(ctx context.Context, view View, m *source.Meter, each func(event.Letter) error) (survey, error) {
	s := survey{View: view, unresolved: runs{}, empty: runs{}}
	var readable []event.Span
	for _, bounds := range view.bounds {
		for _, span := range view.marks.Open(bounds) {
			s.unseen = append(s.unseen, span)
			readable = append(readable, event.Span{Partition: span.Partition, From: max(span.From, bounds.From), To: min(span.To, bounds.To)})
		}
	}
	err := r.scan(ctx, readable, m, func(found record) error {
		s.reach(found.partition, found.offset)
		if found.resolution != "" {
			return nil
		}
		s.unresolved.add(event.Span{Partition: found.partition, From: found.offset, To: found.offset + 1})
		return each(found.letter)
	})
	for _, span := range s.unseen {
		s.empty.add(span)
	}
	return s, err
}

// reach takes the open offsets before a record for empty.
func (s *survey) reach(partition event.Partition, offset int64) {
	for s.unseen[0].Partition != partition || s.unseen[0].To <= offset {
		s.empty.add(s.unseen[0])
		s.unseen = s.unseen[1:]
	}
	s.empty.add(event.Span{Partition: partition, From: s.unseen[0].From, To: offset})
	s.unseen[0].From = offset + 1
}

// runs are offsets of each partition, in order. Past maxRuns, the last run also covers what lies between.
type runs map[event.Partition][]event.Span

func (r runs) add(span event.Span) {
	if span.From >= span.To {
		return
	}
	known := r[span.Partition]
	if n := len(known); n == maxRuns || n > 0 && known[n-1].To == span.From {
		known[n-1].To = span.To
		return
	}
	r[span.Partition] = append(known, span)
}
