package letters

import (
	"context"
	"errors"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// Lost returns the offsets of the topic that were removed while they were unread or held an
// unresolved letter, except those whose loss is accepted. It only reads, and needs no topic.
func (r Reader) Lost(ctx context.Context) ([]event.Span, error) {
	return r.lost(ctx, func(event.Letter) error { return nil })
}

// Count returns the number of unresolved letters and, from the same reading, what Lost does.
func (r Reader) Count(ctx context.Context) (unresolved int, lost []event.Span, err error) {
	lost, err = r.lost(ctx, once(func(event.Letter) error {
		unresolved++
		return nil
	}))
	return unresolved, lost, err
}

func (r Reader) lost(ctx context.Context, each func(event.Letter) error) ([]event.Span, error) {
	view, err := r.View(ctx)
	if err != nil && !errors.Is(err, ports.ErrNoTopic) {
		return nil, err
	}
	found, err := r.survey(ctx, view, &source.Meter{}, each)
	if err != nil {
		return nil, err
	}
	losses, err := r.losses(ctx, found)
	return losses.All(), err
}

// losses holds what a survey missed against the losses that the ledger has.
func (r Reader) losses(ctx context.Context, found survey) (ledger.Losses, error) {
	removed := found.marks.Orphans(found.bounds)
	if len(found.empty) > 0 {
		spans, err := r.removed(ctx, found)
		if err != nil {
			return ledger.Losses{}, err
		}
		removed = append(removed, spans...)
	}
	known, err := r.State.Entries(ctx, ledger.Loss)
	if err != nil {
		return ledger.Losses{}, err
	}
	known = slices.DeleteFunc(known, func(e ledger.Entry) bool { return e.Origin.Topic != r.Stream.LetterTopic })
	begun := event.Positions{}
	for _, span := range removed {
		if _, read := found.marks.Next(span.Partition); read {
			begun[span.Partition] = 0
		}
	}
	return ledger.FindLosses(removed, begun, known), nil
}

// removed returns the empty offsets that once held a record. Transactions leave the others.
func (r Reader) removed(ctx context.Context, found survey) ([]event.Span, error) {
	retention, err := r.Stream.Log.Retention(ctx, r.Stream.LetterTopic)
	if err != nil && !errors.Is(err, ports.ErrSettingsHidden) {
		return nil, err
	}
	// Retention may have overtaken the survey.
	now, err := r.Stream.Log.Bounds(ctx, r.Stream.LetterTopic)
	if err != nil {
		return nil, err
	}
	var removed []event.Span
	for _, bounds := range now {
		stragglers := found.marks.Stragglers(bounds.Partition)
		for _, span := range found.empty[bounds.Partition] {
			// A straggler may cover empty offsets, but begins and ends with a letter.
			heldLetter := slices.ContainsFunc(stragglers, func(run event.Span) bool {
				return span.From <= run.From && run.From < span.To || span.From < run.To && run.To <= span.To
			})
			if !retention.Compacted && !heldLetter {
				span.To = min(span.To, bounds.From)
			}
			if span.From < span.To {
				removed = append(removed, span)
			}
		}
	}
	return removed, nil
}
