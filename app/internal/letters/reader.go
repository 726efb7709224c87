package letters

import (
	"context"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// lookupSize is how many letters are looked up in the ledger at a time.
const lookupSize = 2000

// Reader finds the unresolved letters without reading the whole topic: it reads only what the
// ledger.Marks leave open.
type Reader struct {
	Stream   source.Stream
	State    state.Group
	Reporter task.Reporter
}

// Unresolved gives each unresolved letter to each, once for each source record.
func (r Reader) Unresolved(ctx context.Context, m *source.Meter, each func(event.Letter) error) error {
	view, err := r.View(ctx)
	if err != nil {
		return err
	}
	_, err = r.survey(ctx, view, m, once(each))
	return err
}

// Discarded gives each discarded letter that the topic holds to each, once for each source record.
func (r Reader) Discarded(ctx context.Context, m *source.Meter, each func(event.Letter) error) error {
	bounds, err := r.Stream.Log.Bounds(ctx, r.Stream.LetterTopic)
	if err != nil {
		return err
	}
	each = once(each)
	return r.scan(ctx, bounds, m, func(found record) error {
		if found.resolution != event.Discarded {
			return nil
		}
		return each(found.letter)
	})
}

// All gives each every letter that the topic holds, resolved or not, and as often as it holds it.
func (r Reader) All(ctx context.Context, m *source.Meter, each func(event.Letter) error) error {
	bounds, err := r.Stream.Log.Bounds(ctx, r.Stream.LetterTopic)
	if err != nil {
		return err
	}
	return r.Stream.ReadMessages(ctx, bounds, m, func(_ event.Partition, messages []event.Message) error {
		for _, message := range messages {
			letter, _ := event.ParseLetter(message)
			if err := each(letter); err != nil {
				return err
			}
		}
		return nil
	})
}

// once leaves out the further copies of a letter, which a crash can cause.
func once(each func(event.Letter) error) func(event.Letter) error {
	var seen Set
	return func(letter event.Letter) error {
		if !seen.Add(letter.ID()) {
			return nil
		}
		return each(letter)
	}
}

// record is a letter at its place in the topic.
type record struct {
	partition  event.Partition
	offset     int64
	letter     event.Letter
	resolution event.Resolution
}

// scan gives each the records within spans, in order.
func (r Reader) scan(ctx context.Context, spans []event.Span, m *source.Meter, each func(record) error) error {
	buffer := batch.Buffer[record]{Size: lookupSize, Write: func(records []record) error {
		if err := r.lookUp(ctx, records); err != nil {
			return err
		}
		for _, found := range records {
			if err := each(found); err != nil {
				return err
			}
		}
		return nil
	}}
	spans = slices.DeleteFunc(slices.Clone(spans), func(span event.Span) bool { return span.From >= span.To })
	err := r.Stream.ReadMessages(ctx, spans, m, func(partition event.Partition, messages []event.Message) error {
		for _, message := range messages {
			letter, _ := event.ParseLetter(message) // A stray record stands for itself, so it can be discarded.
			if err := buffer.Add(record{partition: partition, offset: message.Offset, letter: letter}, message.Size()); err != nil {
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

// lookUp fills in the resolutions of records.
func (r Reader) lookUp(ctx context.Context, records []record) error {
	ids := make([]event.Origin, len(records))
	for i := range records {
		ids[i] = records[i].letter.ID()
	}
	entries, err := r.State.EntriesIn(ctx, ledger.RangesOf(ids), ledger.Letter)
	decided := ledger.Decisions{}
	decided.Add(entries)
	for i, id := range ids {
		records[i].resolution = decided[id].Resolution
	}
	return err
}
