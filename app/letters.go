package app

import (
	"context"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// LetterFilter selects dead letters by their source record. A letter must match
// every field that is set.
type LetterFilter struct {
	// IDs are of the form "topic:partition:offset".
	IDs   []string
	Topic string
	Key   string
	Code  event.Code
	// Since and Until bound the Kafka timestamp; Until is excluded.
	Since, Until time.Time
}

func (f LetterFilter) matches(l event.Letter) bool {
	m := l.Source
	return (len(f.IDs) == 0 || slices.Contains(f.IDs, m.Origin().String())) &&
		(f.Topic == "" || f.Topic == m.Topic) &&
		(f.Key == "" || f.Key == string(m.Key)) &&
		(f.Code == "" || f.Code == l.Defect.Code) &&
		(f.Since.IsZero() || !m.Timestamp.Before(f.Since)) &&
		(f.Until.IsZero() || m.Timestamp.Before(f.Until))
}

// DeadLetters gives each unresolved dead letter that matches filter to each. A
// record that was dead-lettered twice, as a crash can bring about, comes once.
func (s *Stream[R]) DeadLetters(ctx context.Context, filter LetterFilter, each func(event.Letter) error) error {
	return s.waitingLetters(ctx, filter, &meter{}, each)
}

func (s *Stream[R]) waitingLetters(ctx context.Context, filter LetterFilter, m *meter, each func(event.Letter) error) error {
	resolved, err := s.ledger.Resolutions(ctx, s.group)
	if err != nil {
		return err
	}
	bounds, err := s.broker.Bounds(ctx, s.letterTopic)
	if err != nil {
		return err
	}
	seen := map[event.Origin]bool{}
	return readSpans(ctx, s.broker, bounds, m, func(_ event.Partition, messages []event.Message) error {
		for _, message := range messages {
			letter, _ := event.ParseLetter(message) // a stray record stands for itself, so it can be discarded
			origin := letter.Source.Origin()
			if seen[origin] || resolved[origin] != "" || !filter.matches(letter) {
				continue
			}
			seen[origin] = true
			if err := each(letter); err != nil {
				return err
			}
		}
		return nil
	})
}

// Discard resolves the dead letters that match filter without applying them, and
// returns how many. They stay in the topic until it expires them.
func (s *Stream[R]) Discard(ctx context.Context, filter LetterFilter) (int, error) {
	var origins []event.Origin
	err := s.DeadLetters(ctx, filter, func(letter event.Letter) error {
		origins = append(origins, letter.Source.Origin())
		return nil
	})
	if err != nil {
		return 0, err
	}
	var discarded int
	for chunk := range slices.Chunk(origins, s.batchSize) {
		if err := s.ledger.Resolve(ctx, s.group, event.Discarded, chunk); err != nil {
			return discarded, err
		}
		discarded += len(chunk)
	}
	return discarded, nil
}
