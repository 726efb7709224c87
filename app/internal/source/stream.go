// Package source is a stream's input: its topics, how their messages decode, and
// how to read them without joining the group.
package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/ports"
)

// Stream is what a stream uses of Kafka.
type Stream struct {
	Log         ports.Log
	Name        string
	Group       string
	Topics      []Topic
	LetterTopic string
	// Unusable says which of the arguments that the stream was made from cannot work, or is nil.
	Unusable error
}

// Topic is a topic to read, and the kind that its events count as in logs and metrics.
type Topic struct{ Name, Kind string }

// Check returns an error for names or arguments that cannot work.
func (s Stream) Check() error {
	if strings.TrimSpace(s.Name) == "" {
		return errors.New("a dimension needs a name")
	}
	if s.Unusable != nil {
		return fmt.Errorf("%s: %w", s.Name, s.Unusable)
	}
	topics := append(s.TopicNames(), s.LetterTopic)
	slices.Sort(topics)
	if len(slices.Compact(topics)) <= len(s.Topics) {
		return fmt.Errorf("%s: each kind, and the dead letters, need a topic of their own", s.Name)
	}
	return nil
}

// TopicNames returns the topics that the stream reads.
func (s Stream) TopicNames() []string {
	names := make([]string, len(s.Topics))
	for i, topic := range s.Topics {
		names[i] = topic.Name
	}
	return names
}

// Kinds returns the kind of each topic.
func (s Stream) Kinds() []string {
	kinds := make([]string, len(s.Topics))
	for i, topic := range s.Topics {
		kinds[i] = topic.Kind
	}
	return kinds
}

// KindOf returns "" for a topic that the stream does not read.
func (s Stream) KindOf(name string) string {
	for _, topic := range s.Topics {
		if topic.Name == name {
			return topic.Kind
		}
	}
	return ""
}
