package operate

import (
	"context"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// TopicSample is how a topic's latest events decode.
type TopicSample struct {
	Topic            string
	Partitions       int
	Sampled          int
	Defects          int
	FirstDefect      string
	UnknownContracts int
}

// Sample decodes the latest few events of each partition.
func Sample[R any](ctx context.Context, src source.Source[R], perPartition int) ([]TopicSample, error) {
	samples := make([]TopicSample, len(src.Topics))
	for i, topic := range src.Topics {
		sample := &samples[i]
		bounds, err := src.Log.Bounds(ctx, topic.Name)
		if unlessNoTopic(err) != nil {
			return nil, err
		}
		sample.Topic, sample.Partitions = topic.Name, len(bounds)
		for i, span := range bounds {
			bounds[i].From = max(span.From, span.To-int64(perPartition))
		}
		err = src.Read(ctx, bounds, &source.Meter{}, func(_ event.Partition, e *source.Event[R]) error {
			sample.Sampled++
			if e.Meta.UnknownContract != "" {
				sample.UnknownContracts++
			}
			if e.Defect != nil {
				if sample.Defects++; sample.Defects == 1 {
					sample.FirstDefect = e.Message.Origin().String() + ": " + e.Defect.Reason
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return samples, nil
}
