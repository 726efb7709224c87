package app

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Status is the state of a stream, across all its instances.
type Status struct {
	Topics []TopicStatus
	// DeadLetters counts those that are not resolved.
	DeadLetters int
}

// TopicStatus is the state of one topic and its table.
type TopicStatus struct {
	Topic string
	Kind  string
	Rows  int64
	Lag   Lag
}

// Status reads the stream's lag, rows and dead letters from the broker and the store.
func (s *Stream[R]) Status(ctx context.Context) (Status, error) {
	var status Status
	stored, err := s.sink.positions(ctx)
	if err != nil {
		return Status{}, err
	}
	for _, src := range s.sources {
		topic := TopicStatus{Topic: src.topic, Kind: src.kind}
		positions, err := s.broker.Committed(ctx, s.group, src.topic)
		if err != nil {
			return Status{}, err
		}
		if stored != nil {
			positions = positions.Capped(stored)
		}
		if topic.Lag, err = s.lag(ctx, src.topic, positions); err != nil {
			return Status{}, err
		}
		if topic.Rows, err = s.auditor.count(ctx, src.topic); err != nil {
			return Status{}, err
		}
		status.Topics = append(status.Topics, topic)
	}
	err = s.DeadLetters(ctx, LetterFilter{}, func(event.Letter) error {
		status.DeadLetters++
		return nil
	})
	if errors.Is(err, ports.ErrNoTopic) {
		err = nil
	}
	return status, err
}
