// Package dimension holds the rules of a dimension, a table with the latest
// snapshot of each entity, and its first row type, the developer.
package dimension

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Key identifies an entity.
type Key = uuid.UUID

// Stamp orders the snapshots of one entity.
type Stamp struct {
	UpsertedAt    time.Time
	SourceVersion int64
}

// Compare orders stamps by event time and then source version.
func (s Stamp) Compare(other Stamp) int {
	return cmp.Or(s.UpsertedAt.Compare(other.UpsertedAt), cmp.Compare(s.SourceVersion, other.SourceVersion))
}

// Row is one snapshot of an entity: a struct whose exported fields are its
// content, with times in UTC. It may also be a Validator and an Enumerator.
type Row interface {
	Key() Key
	Stamp() Stamp
}

// Validator is a Row with rules of its own. An error makes the event a dead letter.
type Validator interface {
	Validate() error
}

// Enumerator is a Row with an open enumeration. An unknown value is stored as it
// is, logged and counted.
type Enumerator interface {
	UnknownEnum() (value string, unknown bool)
}

// Check returns an error if row may not enter a dimension. For the horizon, see
// event.Horizon.
func Check[R Row](row *R, horizon time.Time) error {
	at := (*row).Stamp().UpsertedAt
	switch {
	case (*row).Key() == uuid.Nil:
		return event.Defectf(event.CodeInvalidField, "Id is the empty GUID")
	case at.Unix() < 0:
		return event.Defectf(event.CodeInvalidField, "CreatedAt (the event time) %s is before 1970", at.UTC().Format(time.RFC3339))
	}
	if err := event.CheckHorizon("CreatedAt (the event time)", at, horizon); err != nil {
		return err
	}
	if v, ok := any(row).(Validator); ok {
		return v.Validate()
	}
	return nil
}

// UnknownEnum returns the value of row's open enumeration if that has no name, or else nil.
func UnknownEnum[R Row](row *R) *string {
	if e, ok := any(row).(Enumerator); ok {
		if value, unknown := e.UnknownEnum(); unknown {
			return new(value)
		}
	}
	return nil
}
