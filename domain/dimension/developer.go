package dimension

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Status is a developer's visibility. The producer may add values at any time.
type Status string

// The known statuses.
const (
	Draft     Status = "Draft"
	Published Status = "Published"
	Hidden    Status = "Hidden"
)

// Statuses returns the known ones.
func Statuses() []string { return []string{string(Draft), string(Published), string(Hidden)} }

func (s Status) known() bool { return s == Draft || s == Published || s == Hidden }

// Developer is a building company: a row of dim_developer.
type Developer struct {
	ID            uuid.UUID
	Name          string
	LegalName     *string
	Status        Status
	LogoFileID    *uuid.UUID
	SourceVersion int64
	UpsertedAt    time.Time
	// Added holds the columns that were added to the table: Added.Schema.Values(*Added) returns
	// their values. If it is nil, they get their defaults.
	Added *Record
}

// Key implements Row.
func (d Developer) Key() Key { return d.ID }

// Stamp implements Row.
func (d Developer) Stamp() Stamp {
	return Stamp{UpsertedAt: d.UpsertedAt, SourceVersion: d.SourceVersion}
}

// Validate implements Validator.
func (d Developer) Validate() error {
	return cmp.Or(
		event.CheckName(d.Name),
		event.CheckText("LegalName", d.LegalName),
		event.CheckText("Status", (*string)(&d.Status)),
	)
}

// UnknownEnum implements Enumerator.
func (d Developer) UnknownEnum() (value string, unknown bool) {
	if d.Status.known() && d.Added != nil {
		return d.Added.UnknownEnum()
	}
	return string(d.Status), !d.Status.known()
}

// Label is what a chart shows of a developer.
type Label struct {
	Name       string
	LegalName  *string
	Status     Status
	LogoFileID *uuid.UUID
}

// Label returns d's label. An unknown status reads as Hidden, the most restrictive.
func (d Developer) Label() Label {
	label := Label{Name: d.Name, LegalName: d.LegalName, Status: d.Status, LogoFileID: d.LogoFileID}
	if !d.Status.known() {
		label.Status = Hidden
	}
	return label
}
