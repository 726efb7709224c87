package app

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/consume"
	"github.com/pin-chessboard/pinsync/app/internal/ledger"
	"github.com/pin-chessboard/pinsync/app/internal/letters"
	"github.com/pin-chessboard/pinsync/app/internal/observe"
	"github.com/pin-chessboard/pinsync/app/internal/operate"
	"github.com/pin-chessboard/pinsync/app/internal/progress"
	"github.com/pin-chessboard/pinsync/app/internal/source"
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
	// background runs beside the loop.
	background []func(context.Context)
}

// handler is one sort of store: the replica or a dimension.
type handler[R any] interface {
	consume.Handler[R]
	operate.Copy[R]
	progress.Store
}

// streamSettings are a config with its defaults filled in.
type streamSettings struct {
	consume.Settings
	freshness, verifyEvery time.Duration
}

func newStream[R any](
	src source.Source[R], broker ports.Broker, h handler[R], store ports.Ledger, reporter observe.Reporter, settings streamSettings,
) *Stream[R] {
	if src.Check() == nil {
		reporter.Observer.Started(src.Name, src.Kinds())
	}
	replicas, _ := store.(ports.ReplicatedStore)
	tracker := progress.Tracker{Stream: src.Stream, Log: broker, Store: h, Replicas: replicas}
	book, writer := ledger.Book{Ledger: store, Group: src.Group}, letters.NewWriter(broker, src.LetterTopic)
	s := &Stream[R]{
		source: src, progress: tracker,
		loop: &consume.Loop[R]{
			Settings: settings.Settings, Source: src, Broker: broker, Handler: h, Progress: tracker, Letters: writer, Book: book, Reporter: reporter,
		},
		operator: &operate.Operator[R]{
			Source: src, Copy: h, Book: book, Progress: tracker, BatchSize: settings.BatchSize, Freshness: settings.freshness,
			Letters: letters.Reader{Log: broker, Topic: src.LetterTopic, Book: book, Store: h}, LetterWriter: writer,
		},
	}

	chores := operate.Chores{Leads: s.loop.Leads, CheckEvery: settings.CheckEvery, Reporter: reporter}
	s.background = append(s.background, func(ctx context.Context) { s.operator.KeepBookmark(ctx, chores) })
	if settings.verifyEvery > 0 {
		s.background = append(s.background, func(ctx context.Context) { s.operator.VerifyEvery(ctx, chores, settings.verifyEvery) })
	}
	return s
}

// Name returns "handbook", or the name of the dimension.
func (s *Stream[R]) Name() string { return s.source.Name }

// Topics returns the topics that the stream reads.
func (s *Stream[R]) Topics() []string { return s.source.TopicNames() }

// DeadLetterTopic returns the topic that the stream writes its dead letters to.
func (s *Stream[R]) DeadLetterTopic() string { return s.source.LetterTopic }
