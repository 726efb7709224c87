package event

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// LetterFilter selects dead letters by their source record. A letter must match
// every field that is set.
type LetterFilter struct {
	// IDs are those of Letter.ID, as "topic:partition:offset". A list that is empty but not nil is an error.
	IDs   []string
	Topic string
	Key   string
	Code  Code
	// Since and Until bound the Kafka timestamp; Until is excluded.
	Since, Until time.Time
	// Discarded selects among the discarded letters, in place of the unresolved ones.
	Discarded bool
	// All says that a filter which sets nothing else is meant. Without it, such a filter discards
	// nothing, since it may come from a value that was left empty by mistake.
	All bool
}

// Check returns an error for a filter that cannot mean what its author did.
func (f LetterFilter) Check() error {
	if f.IDs != nil && len(f.IDs) == 0 {
		return errors.New("the filter's list of IDs is empty")
	}
	if i := slices.Index(f.IDs, ""); i >= 0 {
		return fmt.Errorf("the filter's ID %d of %d is empty", i+1, len(f.IDs))
	}
	return nil
}

// MatchesAll reports whether f sets no condition.
func (f LetterFilter) MatchesAll() bool {
	return f.IDs == nil && f.Topic == "" && f.Key == "" && f.Code == "" && f.Since.IsZero() && f.Until.IsZero()
}

// Matches reports whether f selects l.
func (f LetterFilter) Matches(l Letter) bool {
	m := l.Source
	return (f.IDs == nil || slices.Contains(f.IDs, l.ID().String())) &&
		(f.Topic == "" || f.Topic == m.Topic) &&
		(f.Key == "" || f.Key == string(m.Key)) &&
		(f.Code == "" || f.Code == l.Defect.Code) &&
		(f.Since.IsZero() || !m.Timestamp.Before(f.Since)) &&
		(f.Until.IsZero() || m.Timestamp.Before(f.Until))
}
