// Package project holds the housing project and the rule that keeps its copies
// of region and city names current.
package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// AggregateType names a project in the headers of its events.
const AggregateType = "Project"

// maxAttributesBytes keeps a project's event well inside Kafka's default limit.
const maxAttributesBytes = 512 << 10

var (
	// ErrInvalid means that a project's own fields are unfit to be saved.
	ErrInvalid = errors.New("invalid project")
	// ErrVersionConflict means that the project is not at the version that the
	// caller read. Read it again and redo the edit.
	ErrVersionConflict = errors.New("project version conflict")

	// ErrNotFound means that no project has the id, or that it is deleted.
	ErrNotFound = errors.New("no such project")
)

// ID identifies a project.
type ID = uuid.UUID

// Project is a housing project of the built-in store.
type Project struct {
	ID          ID
	DeveloperID uuid.UUID
	Name        string
	handbook.References
	RegionName string
	CityName   string
	// Attributes is a JSON value that pinsync passes through, or nil.
	Attributes []byte
	// Version is 0 until the project is first saved.
	Version   int64
	UpdatedAt time.Time
	UpdatedBy string
}

// Validate returns an error that wraps ErrInvalid and names the field.
func (p Project) Validate() error {
	switch {
	case p.ID == uuid.Nil:
		return fmt.Errorf("%w: ID is empty", ErrInvalid)
	case p.DeveloperID == uuid.Nil:
		return fmt.Errorf("%w: DeveloperID is empty", ErrInvalid)
	case len(p.Attributes) > maxAttributesBytes:
		return fmt.Errorf("%w: Attributes are %d bytes, over the limit of %d", ErrInvalid, len(p.Attributes), maxAttributesBytes)
	case len(p.Attributes) > 0 && !json.Valid(p.Attributes):
		return fmt.Errorf("%w: Attributes are not JSON", ErrInvalid)
	}
	for _, err := range []error{event.CheckName(p.Name), event.CheckText("UpdatedBy", &p.UpdatedBy)} {
		if defect, ok := errors.AsType[*event.Defect](err); ok {
			return fmt.Errorf("%w: %s", ErrInvalid, defect.Reason)
		}
	}
	return nil
}

// Placement returns the part of p that a name refresh concerns.
func (p Project) Placement() Placement {
	return Placement{
		ID: p.ID, Version: p.Version,
		RegionID: p.RegionID, RegionName: p.RegionName,
		CityID: p.CityID, CityName: p.CityName,
	}
}

// Upserted returns the project-upserted event of p, given its encoded snapshot.
func (p Project) Upserted(payload []byte) event.Outgoing {
	return event.Outgoing{
		AggregateID: p.ID, AggregateType: AggregateType,
		Version: p.Version, OccurredAt: p.UpdatedAt, Payload: payload,
	}
}
