package letters

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// MoveBookmark moves the bookmark to the topic's end, and leaves the unresolved letters as its
// stragglers. Call it after resolving letters: a straggler that is removed counts as lost.
func (r Reader) MoveBookmark(ctx context.Context) error {
	view, err := r.View(ctx)
	if errors.Is(err, ports.ErrNoTopic) {
		return nil
	}
	if err != nil {
		return err
	}
	found, err := r.survey(ctx, view, &source.Meter{}, func(event.Letter) error { return nil })
	if err != nil {
		return err
	}
	if err := r.recordLosses(ctx, found); err != nil {
		return err
	}

	var stragglers, bookmarks ledger.Marks
	for _, bounds := range view.bounds {
		for _, run := range found.unresolved[bounds.Partition] {
			stragglers = append(stragglers, ledger.Straggle(run))
		}
		bookmarks = append(bookmarks, ledger.BookmarkAt(bounds.Partition, bounds.To))
	}
	// In this order, every unresolved letter is open after each step.
	if err := r.State.Record(ctx, stragglers.Without(view.marks)...); err != nil {
		return err
	}
	if err := r.State.Record(ctx, bookmarks.Without(view.marks)...); err != nil {
		return err
	}
	return r.State.Forget(ctx, view.marks.Obsolete(append(stragglers, bookmarks...))...)
}

// recordLosses must come before the bookmark passes them, and hides them.
func (r Reader) recordLosses(ctx context.Context, found survey) error {
	losses, err := r.losses(ctx, found)
	if err != nil {
		return err
	}
	for _, span := range losses.Fresh {
		if err := r.State.Record(ctx, ledger.Lose(span)); err != nil {
			return err
		}
		r.Reporter.Lost(ctx, span)
	}
	return nil
}
