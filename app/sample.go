package app

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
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
	// CommonDefects has an entry for each cause, the commonest first.
	CommonDefects []CommonDefect
	// UnknownContracts counts events whose ContractVersion is not 1.
	UnknownContracts int
	// Messages are those that were sampled, up to 8 MiB of them.
	Messages []event.Message
	// Sound is a sampled message that has no defect, or nil.
	Sound *event.Message
}

// CommonDefect counts the defects of one cause, and gives the first.
type CommonDefect struct {
	First  event.Origin
	Defect event.Defect
	Count  int
}

// Sampler shows how a stream would read its topics, before its store is migrated.
type Sampler struct {
	names  source.Stream
	sample func(ctx context.Context, topic string, perPartition int) (TopicSample, error)
}

func newSampler[R any](names source.Stream, decoder func(context.Context) (source.Decoder[R], error)) *Sampler {
	return &Sampler{names: names, sample: func(ctx context.Context, topic string, perPartition int) (TopicSample, error) {
		decode, err := decoder(ctx)
		if err != nil {
			return TopicSample{}, err
		}
		return sampleTopic(ctx, source.Source[R]{Stream: names, Decoder: decode}, topic, perPartition)
	}}
}

// require has every call fail, and name the argument, if that is nil.
func (s *Sampler) require(name string, argument any) *Sampler {
	s.names.Unusable = cmp.Or(s.names.Unusable, required(name, argument))
	return s
}

// Name returns "handbook", or the name of the dimension.
func (s *Sampler) Name() string { return s.names.Name }

// Topics returns the topics that the stream reads.
func (s *Sampler) Topics() []string { return s.names.TopicNames() }

// DeadLetterTopic returns the topic that the stream writes its dead letters to.
func (s *Sampler) DeadLetterTopic() string { return s.names.LetterTopic }

// Sample decodes the latest few events of each partition and changes nothing, so
// that a producer's different format shows before the first run.
func (s *Sampler) Sample(ctx context.Context, perPartition int) ([]TopicSample, error) {
	if err := s.names.Check(); err != nil {
		return nil, err
	}
	var samples []TopicSample
	for _, topic := range s.Topics() {
		sample, err := s.sample(ctx, topic, perPartition)
		if err != nil {
			return nil, err
		}
		samples = append(samples, sample)
	}
	return samples, nil
}

// Sample is [Sampler.Sample] for this stream.
func (s *Stream[R]) Sample(ctx context.Context, perPartition int) ([]TopicSample, error) {
	return s.sampler.Sample(ctx, perPartition)
}

func sampleTopic[R any](ctx context.Context, src source.Source[R], topic string, perPartition int) (TopicSample, error) {
	spans, err := src.Log.Bounds(ctx, topic)
	if unlessNoTopic(err) != nil {
		return TopicSample{}, err
	}
	for i, span := range spans {
		spans[i].From = max(span.From, span.To-int64(perPartition))
	}
	s := sampling{TopicSample: TopicSample{Topic: topic, Partitions: len(spans)}, causes: map[string]int{}}
	err = src.Read(ctx, spans, &source.Meter{}, func(_ event.Partition, e *source.Event[R]) error {
		s.add(*e.Message, e.Meta, e.Defect)
		return nil
	})
	slices.SortStableFunc(s.CommonDefects, func(a, b CommonDefect) int { return b.Count - a.Count })
	return s.TopicSample, err
}

// unlessNoTopic drops ErrNoTopic, so that a missing topic counts as an empty one.
func unlessNoTopic(err error) error {
	if errors.Is(err, ports.ErrNoTopic) {
		return nil
	}
	return err
}

type sampling struct {
	TopicSample
	bytes  int
	causes map[string]int // indexes CommonDefects
}

func (s *sampling) add(m event.Message, meta event.Metadata, defect *event.Defect) {
	s.Sampled++
	s.bytes += m.Size()
	if s.bytes < batch.MaxBytes {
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

	s.Defects++
	if s.Defects == 1 {
		s.FirstDefect = m.Origin().String() + ": " + defect.Reason
	}
	cause := defect.Cause()
	if _, seen := s.causes[cause]; !seen {
		s.causes[cause] = len(s.CommonDefects)
		s.CommonDefects = append(s.CommonDefects, CommonDefect{First: m.Origin(), Defect: *defect})
	}
	s.CommonDefects[s.causes[cause]].Count++
}
