package app

import (
	"context"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Status is the state of a stream, across all its instances.
type Status struct {
	Topics []TopicStatus
	// DeadLetters counts those that are not resolved.
	DeadLetters int
	// LostLetters counts the offsets of the dead-letter topic that were removed before they were
	// resolved, until an operator accepts the loss.
	LostLetters int64
	// Members are those of the consumer group.
	Members []ports.Member
	// Refusal is the *definition.GroupRefusal that Run would meet, or nil.
	Refusal error
}

// TopicStatus is the state of one topic and its table.
type TopicStatus struct {
	Topic string
	Kind  string
	Rows  int64
	Lag   event.Lag
	// Lost counts the offsets that retention removed before they were stored, until an
	// operator accepts the loss.
	Lost int64
	// OpenTransaction is the oldest one that holds up a partition, or zero.
	OpenTransaction ports.OpenTransaction
}

// Status reads the stream's lag, rows and dead letters from the broker and the store.
func (s *Stream[R]) Status(ctx context.Context) (Status, error) {
	if err := s.gate.Look(ctx); err != nil {
		return Status{}, err
	}
	stored, err := s.state.Positions(ctx)
	if err != nil {
		return Status{}, err
	}
	var status Status
	for _, topic := range s.names.Topics {
		state, err := s.topicStatus(ctx, topic, stored)
		if err != nil {
			return Status{}, err
		}
		status.Topics = append(status.Topics, state)
	}
	status.Members, err = s.names.Log.Members(ctx, s.names.Group)
	if err != nil {
		return Status{}, err
	}
	id, err := s.gate.Identify(ctx)
	if err != nil {
		return Status{}, err
	}
	group, err := s.readOffsets(ctx, s.groupOf(id, status.Members))
	if err != nil {
		return Status{}, err
	}
	if _, err := group.Admit(id.Owner()); definition.IsRefusal(err) {
		status.Refusal = err
	}
	unresolved, lost, err := s.letters.Count(ctx)
	status.DeadLetters = unresolved
	for _, span := range lost {
		status.LostLetters += span.To - span.From
	}
	return status, err
}

func (s *Stream[R]) topicStatus(ctx context.Context, topic source.Topic, stored event.Positions) (TopicStatus, error) {
	extent, err := s.progress.Extent(ctx, topic.Name)
	if err != nil {
		return TopicStatus{}, err
	}
	lag, err := s.progress.Lag(ctx, extent, stored)
	if err != nil {
		return TopicStatus{}, err
	}
	losses, err := s.state.Losses(ctx, extent.Removed()...)
	if err != nil {
		return TopicStatus{}, err
	}
	rows, err := s.handler.Count(ctx, topic.Name)
	if err != nil {
		return TopicStatus{}, err
	}

	status := TopicStatus{Topic: topic.Name, Kind: topic.Kind, Rows: rows, Lag: lag}
	for _, span := range losses.All() {
		if span.Partition.Topic == topic.Name {
			status.Lost += span.To - span.From
		}
	}
	if len(extent.Open) > 0 {
		status.OpenTransaction = slices.MinFunc(extent.Open, func(a, b ports.OpenTransaction) int { return a.Since.Compare(b.Since) })
	}
	return status, nil
}
