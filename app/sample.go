package app

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// TopicSample is how a topic's latest events decode.
type TopicSample struct {
	Topic string
	// Partitions is 0 if the topic does not exist.
	Partitions int
	Sampled    int
	Defects    int
	// FirstDefect says where the first defect is and what is wrong with it.
	FirstDefect string
	// UnknownContracts counts events whose ContractVersion is not 1.
	UnknownContracts int
}

// Sample decodes the latest few events of each partition and changes nothing, so
// that a producer's different format shows before the first run.
func (s *Stream[R]) Sample(ctx context.Context, perPartition int) ([]TopicSample, error) {
	samples := make([]TopicSample, len(s.sources))
	for i, src := range s.sources {
		sample := &samples[i]
		bounds, err := s.broker.Bounds(ctx, src.topic)
		if err != nil && !errors.Is(err, ports.ErrNoTopic) {
			return nil, err
		}
		sample.Topic, sample.Partitions = src.topic, len(bounds)
		for i, span := range bounds {
			bounds[i].From = max(span.From, span.To-int64(perPartition))
		}
		err = s.readItems(ctx, bounds, &meter{}, func(_ event.Partition, it *item[R]) error {
			sample.Sampled++
			if it.meta.UnknownContract != "" {
				sample.UnknownContracts++
			}
			if it.defect != nil {
				if sample.Defects++; sample.Defects == 1 {
					sample.FirstDefect = it.message.Origin().String() + ": " + it.defect.Reason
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
