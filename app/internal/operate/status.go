package operate

import (
	"context"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/progress"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Status is the state of a stream.
type Status struct {
	Topics  []TopicStatus
	Letters int
	Members []ports.Member
}

// TopicStatus is the state of one topic and its table.
type TopicStatus struct {
	source.Topic
	Rows, Lost int64
	Lag        progress.Lag
	// Open is the oldest open transaction, or zero.
	Open ports.OpenTransaction
}

// Status reads the state of the stream from the broker and the store.
func (o *Operator[R]) Status(ctx context.Context) (status Status, err error) {
	stored, err := o.Progress.Stored(ctx)
	if err != nil {
		return Status{}, err
	}
	for _, topic := range o.Source.Topics {
		state, err := o.topicStatus(ctx, topic, stored)
		if err != nil {
			return Status{}, err
		}
		status.Topics = append(status.Topics, state)
	}
	if directory, ok := o.Source.Log.(ports.GroupDirectory); ok {
		if status.Members, err = directory.Members(ctx, o.Source.Group); err != nil {
			return Status{}, err
		}
	}
	err = o.Letters.Waiting(ctx, &source.Meter{}, func(event.Letter) error {
		status.Letters++
		return nil
	})
	return status, unlessNoTopic(err)
}

func (o *Operator[R]) topicStatus(ctx context.Context, topic source.Topic, stored event.Positions) (TopicStatus, error) {
	status := TopicStatus{Topic: topic}
	extent, err := o.Progress.Extent(ctx, topic.Name)
	if err != nil {
		return status, err
	}
	if len(extent.Open) > 0 {
		status.Open = slices.MinFunc(extent.Open, func(a, b ports.OpenTransaction) int { return a.Since.Compare(b.Since) })
	}
	if status.Lag, err = o.Progress.Lag(ctx, extent, stored); err != nil {
		return status, err
	}
	recorded, fresh, err := o.Progress.Losses(ctx, o.Book, extent.Removed()...)
	if err != nil {
		return status, err
	}
	for _, span := range append(recorded, fresh...) {
		if span.Partition.Topic == topic.Name {
			status.Lost += span.To - span.From
		}
	}
	status.Rows, err = o.Copy.Count(ctx, topic.Name)
	return status, err
}
