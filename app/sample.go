package app

import (
	"context"

	"github.com/pin-chessboard/pinsync/app/internal/operate"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/dimension"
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

// TopicInspection is a TopicSample with the detail behind it.
type TopicInspection struct {
	TopicSample
	// Messages are those that were sampled, up to 8 MiB of them.
	Messages []event.Message
	// Sound is a sampled message that has no defect, or nil.
	Sound *event.Message
	// CommonDefects has an entry for each cause, the commonest first.
	CommonDefects []CommonDefect
}

// CommonDefect counts the defects of one cause, and gives the first.
type CommonDefect struct {
	First  event.Origin
	Defect event.Defect
	Count  int
}

// Sampler shows how a stream would read its topics. It needs no store.
type Sampler struct {
	stream source.Stream
	sample func(ctx context.Context, perPartition int) ([]operate.Inspection, error)
}

// NewHandbookSampler returns the sampler of the stream that NewHandbookSync would make.
func NewHandbookSampler(log ports.Log, decode ports.HandbookDecoder, cfg HandbookConfig) *Sampler {
	return newSampler(handbookSource(log, decode, cfg))
}

// NewDimensionSampler returns the sampler of the stream that NewDimensionIngest would make.
func NewDimensionSampler[R dimension.Row](name string, log ports.Log, decode ports.DimensionDecoder[R], cfg DimensionConfig) *Sampler {
	return newSampler(dimensionSource(name, log, decode, cfg))
}

func newSampler[R any](src source.Source[R]) *Sampler {
	return &Sampler{stream: src.Stream, sample: func(ctx context.Context, perPartition int) ([]operate.Inspection, error) {
		return operate.Sample(ctx, src, perPartition)
	}}
}

// Name returns "handbook", or the name of the dimension.
func (s *Sampler) Name() string { return s.stream.Name }

// Topics returns the topics that the stream reads.
func (s *Sampler) Topics() []string { return s.stream.TopicNames() }

// DeadLetterTopic returns the topic that the stream writes its dead letters to.
func (s *Sampler) DeadLetterTopic() string { return s.stream.LetterTopic }

// Sample decodes the latest few events of each partition and changes nothing, so
// that a producer's different format shows before the first run.
func (s *Sampler) Sample(ctx context.Context, perPartition int) ([]TopicSample, error) {
	found, err := s.Inspect(ctx, perPartition)
	var samples []TopicSample
	for _, inspection := range found {
		samples = append(samples, inspection.TopicSample)
	}
	return samples, err
}

// Inspect is Sample, in detail.
func (s *Sampler) Inspect(ctx context.Context, perPartition int) ([]TopicInspection, error) {
	if err := s.stream.Check(); err != nil {
		return nil, err
	}
	found, err := s.sample(ctx, perPartition)
	inspections := make([]TopicInspection, len(found))
	for i, f := range found {
		inspections[i] = TopicInspection{TopicSample: TopicSample(f.TopicSample), Messages: f.Messages, Sound: f.Sound}
		for _, defect := range f.CommonDefects {
			inspections[i].CommonDefects = append(inspections[i].CommonDefects, CommonDefect(defect))
		}
	}
	return inspections, err
}

// Sample is [Sampler.Sample] for this stream.
func (s *Stream[R]) Sample(ctx context.Context, perPartition int) ([]TopicSample, error) {
	return newSampler(s.source).Sample(ctx, perPartition)
}
