package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// defect is a consumed event that lacks its dead letter, with as much of its row as could be read.
type defect struct {
	letter  event.Letter
	key     audit.Key
	version int64
}

func (r *reading[R]) defectOf(e *source.Event[R]) defect {
	letter := event.Letter{Source: e.Message.Clone(), Defect: *e.Defect}
	return defect{letter: letter, key: r.handler.Key(&e.Row), version: r.handler.Version(&e.Row)}
}

func (r *reading[R]) writeLetters(ctx context.Context, defects []defect) (err error) {
	if r.mode == auditing {
		defects, err = r.withoutStored(ctx, defects)
	}
	if err != nil || r.opts.DryRun || len(defects) == 0 {
		return err
	}
	if err := r.recheckColumns(ctx); err != nil {
		return err
	}
	letters := make([]event.Letter, len(defects))
	reopened := make([]ledger.Entry, len(defects))
	for i, d := range defects {
		letters[i] = d.letter
		reopened[i] = ledger.Reopen(d.letter.ID()) // It may have been replayed once.
	}
	if err := r.state.Record(ctx, reopened...); err != nil {
		return err
	}
	if err := cmp.Or(r.letterWriter.Write(ctx, letters)...); err != nil {
		return fmt.Errorf("write a dead letter: %w", err)
	}
	r.mended[audit.LetterMissing] += int64(len(letters))
	if r.mode == auditing {
		r.report.UnresolvedLetters += int64(len(letters))
		r.reporter.Log.WarnContext(ctx, "wrote missing dead letters", "letters", len(letters), "first", letters[0].ID().String())
	}
	return nil
}

// withoutStored leaves out the events that the copy has stored, or gone past, and those of which that
// cannot be told. They may fail only since the columns or the definition have changed, which an
// operator may want to undo.
func (r *reading[R]) withoutStored(ctx context.Context, defects []defect) ([]defect, error) {
	keys := make([]audit.Key, len(defects))
	for i, d := range defects {
		keys[i] = d.key
	}
	stored, err := r.handler.Versions(ctx, keys)
	return slices.DeleteFunc(defects, func(d defect) bool {
		version, exists := stored[d.key]
		return d.version <= 0 || exists && version >= d.version
	}), err
}
