package main

import (
	"context"
	"log/slog"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// stream is an *app.Stream of any row type.
type stream interface {
	Name() string
	DeadLetterTopic() string
	Run(context.Context) error
	WaitCaughtUp(context.Context) error
	Status(context.Context) (app.Status, error)
	Sample(context.Context, int) ([]app.TopicSample, error)
	DeadLetters(context.Context, app.LetterFilter, func(event.Letter) error) error
	Discard(context.Context, app.LetterFilter) (int, error)
	Replay(context.Context, app.ReplayOptions) (app.ReplayReport, error)
	ReplayCorrected(context.Context, []event.Message, app.ReplayOptions) (app.ReplayReport, error)
	Verify(context.Context, app.Progress) (app.Report, error)
	Rebuild(context.Context, app.Progress) (app.Report, error)
}

// system is the use cases that a command asked for.
type system struct {
	broker  *kafka.Broker
	streams []stream
	relay   *app.Relay // may be nil
}

// parts names streams and the outbox. Empty means all that have a store.
type parts []string

// wanted returns missing if the part was asked for by name but has no store.
func (p parts) wanted(name string, hasStore bool, missing error) (bool, error) {
	for _, asked := range p {
		if asked == name && !hasStore {
			return false, missing
		} else if asked == name {
			return true, nil
		}
	}
	return len(p) == 0 && hasStore, nil
}

func provideSystem(s *settings, p parts, st stores, broker *kafka.Broker, log *slog.Logger, observer ports.Observer) (*system, error) {
	sys, retry := &system{broker: broker}, app.Backoff{Min: s.RetryMin, Max: s.RetryMax}

	if ok, err := p.wanted(ports.StreamHandbook, st.chessboard != nil, errNoPostgres); err != nil {
		return nil, err
	} else if h := s.Handbook; ok {
		sys.streams = append(sys.streams, app.NewHandbookSync(broker, st.chessboard.replica, jsoncodec.DecodeHandbook, app.HandbookConfig{
			Group: h.Group, DeadLetterTopic: h.DLQTopic, BatchSize: h.BatchSize, Concurrency: h.Concurrency, InboxTTL: h.InboxTTL,
			CountriesTopic: h.CountriesTopic, RegionsTopic: h.RegionsTopic, CitiesTopic: h.CitiesTopic, CurrenciesTopic: h.CurrenciesTopic,
			Retry: retry, CheckEvery: s.CheckEvery, Logger: log, Observer: observer,
		}))
	}

	if ok, err := p.wanted(ports.StreamDeveloper, st.developers != nil, errNoClickHouse); err != nil {
		return nil, err
	} else if d := s.Developer; ok {
		sys.streams = append(sys.streams, app.NewDimensionIngest(ports.StreamDeveloper, broker, st.developers, jsoncodec.DecodeDeveloper, app.DimensionConfig{
			Group: d.Group, Topic: d.Topic, DeadLetterTopic: d.DLQTopic, BatchSize: d.BatchSize, Concurrency: d.Concurrency, FlushAfter: d.FlushAfter,
			Retry: retry, CheckEvery: s.CheckEvery, Logger: log, Observer: observer,
		}))
	}

	if ok, err := p.wanted(ports.StreamOutbox, st.chessboard != nil, errNoPostgres); err != nil {
		return nil, err
	} else if o := s.Outbox; ok {
		sys.relay = app.NewRelay(broker, st.chessboard.replica, app.RelayConfig{
			Topic: o.Topic, BatchSize: o.BatchSize, PollEvery: o.PollEvery,
			Retry: retry, CheckEvery: s.CheckEvery, Logger: log, Observer: observer,
		})
	}
	return sys, nil
}

// streamArg is the STREAM that an operator's command works on.
type streamArg struct {
	Stream string `arg:"" enum:"handbook,developer" help:"handbook or developer."`
}

func (a streamArg) with(s *settings, con console, do func(stream) error) error {
	sys, cleanup, err := injectSystem(s, con, parts{a.Stream})
	if err != nil {
		return err
	}
	defer cleanup()
	return do(sys.streams[0])
}
