package operate

import (
	"context"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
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

// Inspection is a TopicSample with the detail behind it.
type Inspection struct {
	TopicSample
	Messages      []event.Message
	Sound         *event.Message
	CommonDefects []CommonDefect
}

// CommonDefect counts the defects of one cause.
type CommonDefect struct {
	First  event.Origin
	Defect event.Defect
	Count  int
}

// Sample decodes the latest few events of each partition.
func Sample[R any](ctx context.Context, src source.Source[R], perPartition int) ([]Inspection, error) {
	found := make([]Inspection, len(src.Topics))
	for i, topic := range src.Topics {
		bounds, err := src.Log.Bounds(ctx, topic.Name)
		if unlessNoTopic(err) != nil {
			return nil, err
		}
		for i, span := range bounds {
			bounds[i].From = max(span.From, span.To-int64(perPartition))
		}
		s := sampling{causes: map[string]int{}}
		s.Topic, s.Partitions = topic.Name, len(bounds)
		err = src.Read(ctx, bounds, &source.Meter{}, func(_ event.Partition, e *source.Event[R]) error {
			s.add(*e.Message, e.Meta, e.Defect)
			return nil
		})
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(s.CommonDefects, func(a, b CommonDefect) int { return b.Count - a.Count })
		found[i] = s.Inspection
	}
	return found, nil
}

type sampling struct {
	Inspection
	bytes  int
	causes map[string]int // indexes CommonDefects
}

func (s *sampling) add(m event.Message, meta event.Metadata, defect *event.Defect) {
	s.Sampled++
	if s.bytes += m.Size(); s.bytes < batch.MaxBytes {
		s.Messages = append(s.Messages, m)
	}
	if meta.UnknownContract != "" {
		s.UnknownContracts++
	}
	if defect == nil {
		if m.Value != nil {
			s.Sound = &m
		}
		return
	}

	if s.Defects++; s.Defects == 1 {
		s.FirstDefect = m.Origin().String() + ": " + defect.Reason
	}
	cause := defect.Cause()
	if _, seen := s.causes[cause]; !seen {
		s.causes[cause] = len(s.CommonDefects)
		s.CommonDefects = append(s.CommonDefects, CommonDefect{First: m.Origin(), Defect: *defect})
	}
	s.CommonDefects[s.causes[cause]].Count++
}
