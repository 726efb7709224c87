package app

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/ports"
)

// Status is the state of a stream, across all its instances.
type Status struct {
	Topics []TopicStatus
	// DeadLetters counts those that are not resolved.
	DeadLetters int
	// Members are those of the consumer group, if the broker is a ports.GroupDirectory.
	Members []ports.Member
}

// TopicStatus is the state of one topic and its table.
type TopicStatus struct {
	Topic string
	Kind  string
	Rows  int64
	Lag   Lag
	// Lost counts the offsets that retention removed before they were stored, until an
	// operator accepts the loss.
	Lost int64
	// OpenTransaction is the oldest one that holds up a partition, or zero.
	OpenTransaction ports.OpenTransaction
}

// Lag is what a topic holds that is not stored yet.
type Lag struct {
	// Offsets is an upper bound on the number of events: compaction may have removed some.
	Offsets int64
	// Oldest is the Kafka timestamp of the oldest, or zero.
	Oldest time.Time
}

// Status reads the stream's lag, rows and dead letters from the broker and the store.
func (s *Stream[R]) Status(ctx context.Context) (Status, error) {
	if err := s.source.Check(); err != nil {
		return Status{}, err
	}
	found, err := s.operator.Status(ctx)
	status := Status{DeadLetters: found.Letters, Members: found.Members}
	for _, t := range found.Topics {
		status.Topics = append(status.Topics, TopicStatus{
			Topic: t.Name, Kind: t.Kind, Rows: t.Rows, Lag: Lag(t.Lag), Lost: t.Lost, OpenTransaction: t.Open,
		})
	}
	return status, err
}
