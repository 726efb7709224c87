package app

import (
	"context"
	"errors"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Lag is what a topic holds that is not stored yet.
type Lag struct {
	// Offsets bounds the number of events: compaction may have removed some.
	Offsets int64
	// Oldest is the Kafka timestamp of the oldest, or zero.
	Oldest time.Time
}

func (s *Stream[R]) lag(ctx context.Context, topic string, positions event.Positions) (Lag, error) {
	bounds, err := s.broker.Bounds(ctx, topic)
	if err != nil {
		return Lag{}, err
	}
	var lag Lag
	for _, span := range bounds {
		waiting, err := firstMessages(ctx, s.broker, positions.Rest(span))
		if err != nil {
			return Lag{}, err
		}
		if len(waiting) > 0 {
			lag.Offsets += span.To - waiting[0].Offset
			if lag.Oldest.IsZero() || waiting[0].Timestamp.Before(lag.Oldest) {
				lag.Oldest = waiting[0].Timestamp
			}
		}
	}
	return lag, nil
}

// observeLag asks the broker rather than the consume loop, so the figure is
// right even when that loop is stuck or no member holds the partition.
func (s *Stream[R]) observeLag(ctx context.Context) error {
	var missing []error
	for _, src := range s.sources {
		var lag Lag
		committed, err := s.broker.Committed(ctx, s.group, src.topic)
		if err == nil {
			lag, err = s.lag(ctx, src.topic, committed)
		}
		switch {
		case errors.Is(err, ports.ErrNoTopic):
			missing = append(missing, err)
		case err != nil:
			return err
		}
		s.observer.Lag(s.name, src.kind, lag.Oldest)
	}
	return errors.Join(missing...)
}

// warnOfMissingLetterTopic speaks up before the first defect halts a partition.
func (s *Stream[R]) warnOfMissingLetterTopic(ctx context.Context) {
	if _, err := s.broker.Bounds(ctx, s.letterTopic); errors.Is(err, ports.ErrNoTopic) {
		s.log.WarnContext(ctx, "the first dead letter will halt its partition", "error", err)
	}
}

// stored returns how far the copy has come: the store's own positions if it
// keeps any, or else the group's offsets.
func (s *Stream[R]) stored(ctx context.Context) (event.Positions, error) {
	if positions, err := s.sink.positions(ctx); err != nil || positions != nil {
		return positions, err
	}
	return s.broker.Committed(ctx, s.group, s.sources[0].topic)
}
