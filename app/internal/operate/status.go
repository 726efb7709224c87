package operate

import (
	"context"

	"github.com/pin-chessboard/pinsync/app/internal/progress"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// TopicStatus is the state of one topic and its table.
type TopicStatus struct {
	source.Topic
	Rows int64
	Lag  progress.Lag
}

// Status returns the state of each topic, and how many dead letters wait.
func (o *Operator[R]) Status(ctx context.Context) (topics []TopicStatus, letters int, err error) {
	stored, err := o.Progress.Positions(ctx)
	if err != nil {
		return nil, 0, err
	}
	for _, topic := range o.Source.Topics {
		status := TopicStatus{Topic: topic}
		positions, err := o.Source.Log.Committed(ctx, o.Source.Group, topic.Name)
		if err != nil {
			return nil, 0, err
		}
		if stored != nil {
			positions = positions.Capped(stored)
		}
		if status.Lag, err = o.Progress.Lag(ctx, topic.Name, positions); err != nil {
			return nil, 0, err
		}
		if status.Rows, err = o.Copy.Count(ctx, topic.Name); err != nil {
			return nil, 0, err
		}
		topics = append(topics, status)
	}
	err = o.DeadLetters(ctx, everyLetter, &source.Meter{}, func(event.Letter) error {
		letters++
		return nil
	})
	return topics, letters, unlessNoTopic(err)
}
