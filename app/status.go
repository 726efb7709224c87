package app

import (
	"context"
	"time"
)

// Status is the state of a stream, across all its instances.
type Status struct {
	Topics []TopicStatus
	// DeadLetters counts those that are not resolved.
	DeadLetters int
}

// TopicStatus is the state of one topic and its table.
type TopicStatus struct {
	Topic string
	Kind  string
	Rows  int64
	Lag   Lag
}

// Lag is what a topic holds that is not stored yet.
type Lag struct {
	// Offsets bounds the number of events: compaction may have removed some.
	Offsets int64
	// Oldest is the Kafka timestamp of the oldest, or zero.
	Oldest time.Time
}

// Status reads the stream's lag, rows and dead letters from the broker and the store.
func (s *Stream[R]) Status(ctx context.Context) (Status, error) {
	if err := s.source.Check(); err != nil {
		return Status{}, err
	}
	topics, letters, err := s.operator.Status(ctx)
	status := Status{DeadLetters: letters}
	for _, t := range topics {
		status.Topics = append(status.Topics, TopicStatus{Topic: t.Name, Kind: t.Kind, Rows: t.Rows, Lag: Lag(t.Lag)})
	}
	return status, err
}
