package letters

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// maxStragglers bounds the waiting letters that the bookmark may pass in a partition,
// since each then costs a fetch of its own.
const maxStragglers = 50

var errEnoughStragglers = errors.New("enough stragglers")

// MoveBookmark moves the bookmark past the letters that are resolved.
func (r Reader) MoveBookmark(ctx context.Context) error {
	u, err := r.unread(ctx)
	if errors.Is(err, ports.ErrNoTopic) || err == nil && u.bookmark == nil {
		return nil
	} else if err != nil {
		return err
	}

	var added []event.Origin
	moved, settled := event.Positions{}, maps.Clone(u.stragglers)
	for _, bounds := range u.bounds {
		spans := slices.DeleteFunc(slices.Clone(u.spans), func(s event.Span) bool { return s.Partition != bounds.Partition })
		from, to, waiting := u.bookmark.Rest(bounds).From, bounds.To, 0
		err := r.scan(ctx, spans, &source.Meter{}, func(record event.Message, _ event.Letter) error {
			place := event.Origin{Topic: r.Topic, Partition: record.Partition, Offset: record.Offset}
			if waiting++; waiting > maxStragglers && record.Offset >= from {
				to = record.Offset
				return errEnoughStragglers
			}
			if delete(settled, place); !u.stragglers[place] {
				added = append(added, place)
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnoughStragglers) {
			return err
		}
		// Keep the stragglers at or past our bookmark: another command may be about to move it past them.
		maps.DeleteFunc(settled, func(place event.Origin, _ bool) bool {
			return place.Partition == bounds.Partition.Index && place.Offset >= to
		})
		if to > from {
			moved[bounds.Partition] = to
		}
	}

	if err := r.Book.SetStragglers(ctx, added, slices.Collect(maps.Keys(settled))); err != nil || len(moved) == 0 {
		return err
	}
	return r.Store.SavePositions(ctx, moved)
}
