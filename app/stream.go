package app

import (
	"context"

	"github.com/pin-chessboard/pinsync/app/internal/consume"
	"github.com/pin-chessboard/pinsync/app/internal/observe"
	"github.com/pin-chessboard/pinsync/app/internal/operate"
	"github.com/pin-chessboard/pinsync/app/internal/progress"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Stream keeps a copy, whose rows are of type R, true to its topics. Its methods
// are safe to call while it runs, here or in another process, and only Run
// joins the consumer group.
type Stream[R any] struct {
	source   source.Source[R]
	progress progress.Tracker
	loop     *consume.Loop[R]
	operator *operate.Operator[R]
	// background is the store's own work, which runs beside the loop.
	background []func(context.Context)
}

// handler is one sort of store: the replica or a dimension.
type handler[R any] interface {
	consume.Handler[R]
	operate.Copy[R]
	Positions(ctx context.Context) (event.Positions, error)
}

func newStream[R any](
	src source.Source[R], broker ports.Broker, h handler[R], ledger ports.Ledger, reporter observe.Reporter, settings consume.Settings,
) *Stream[R] {
	if src.Check() == nil {
		reporter.Observer.Started(src.Name, src.Kinds())
	}
	tracker := progress.Tracker{Stream: src.Stream, Log: broker, Positions: h.Positions}
	return &Stream[R]{
		source:   src,
		progress: tracker,
		loop:     consume.New(src, broker, h, tracker, reporter, settings),
		operator: &operate.Operator[R]{Source: src, Copy: h, Ledger: ledger, Progress: tracker, BatchSize: settings.BatchSize},
	}
}

// Name returns "handbook", or the name of the dimension.
func (s *Stream[R]) Name() string { return s.source.Name }

// Topics returns the topics that the stream reads.
func (s *Stream[R]) Topics() []string { return s.source.TopicNames() }

// DeadLetterTopic returns the topic that the stream writes its dead letters to.
func (s *Stream[R]) DeadLetterTopic() string { return s.source.LetterTopic }
