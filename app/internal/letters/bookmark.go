package letters

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// maxStragglers bounds the unresolved letters that the bookmark may pass in a partition,
// since each then costs a fetch of its own.
const maxStragglers = 50

var errEnoughStragglers = errors.New("enough stragglers")

// MoveBookmark moves the bookmark past the letters that are resolved.
func (r Reader) MoveBookmark(ctx context.Context) error {
	mark, err := r.bookmark(ctx)
	if errors.Is(err, ports.ErrNoTopic) {
		return nil
	}
	if err != nil {
		return err
	}
	var changes []ledger.Entry
	moved := event.Positions{}
	for _, bounds := range mark.bounds {
		stragglers, to, err := r.findStragglers(ctx, mark, bounds)
		if err != nil {
			return err
		}
		for place := range stragglers {
			if !mark.stragglers[place] {
				changes = append(changes, ledger.Straggle(place, false))
			}
		}
		for place := range mark.stragglers {
			// One at or past our bookmark stays: another command may be about to move the bookmark past it.
			if place.Partition == bounds.Partition.Index && place.Offset < to && !stragglers[place] {
				changes = append(changes, ledger.Straggle(place, true))
			}
		}
		if to > mark.positions.Rest(bounds).From {
			moved[bounds.Partition] = to
		}
	}
	if err := r.State.Record(ctx, changes...); err != nil || len(moved) == 0 {
		return err
	}
	return r.State.SavePositions(ctx, moved)
}

// findStragglers returns how far the bookmark may move in a partition, and the unresolved letters before that.
func (r Reader) findStragglers(ctx context.Context, mark bookmark, bounds event.Span) (stragglers map[event.Origin]bool, to int64, err error) {
	stragglers = map[event.Origin]bool{}
	from := mark.positions.Rest(bounds).From
	to = bounds.To
	err = r.scan(ctx, mark.unread(bounds), &source.Meter{}, func(record event.Message, _ event.Letter) error {
		if len(stragglers) >= maxStragglers && record.Offset >= from {
			to = record.Offset
			return errEnoughStragglers
		}
		stragglers[event.Origin{Topic: r.Stream.LetterTopic, Partition: record.Partition, Offset: record.Offset}] = true
		return nil
	})
	if errors.Is(err, errEnoughStragglers) {
		err = nil
	}
	return stragglers, to, err
}
