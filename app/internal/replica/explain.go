package replica

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// Row returns a stored record or nil, and when it was written.
func (h *Handler) Row(ctx context.Context, key audit.Key) (record *handbook.Record, storedAt time.Time, err error) {
	err = h.Store.View(ctx, func(ctx context.Context, tx ports.Tx) error {
		records, err := tx.Read(ctx, []handbook.Key{recordKey(key)})
		if err != nil || len(records) == 0 {
			return err
		}
		record = &records[0]
		storedAt, err = tx.SyncedAt(ctx, record.Key())
		return err
	})
	return record, storedAt, err
}

// ShowVersion returns a region's version as the time that it stands for.
func (h *Handler) ShowVersion(record *handbook.Record) audit.Value {
	if record.Kind == handbook.Region {
		return audit.ValueOf(record.LastEventAt())
	}
	return audit.ValueOf(record.Version)
}

// Fields returns those of record's kind, under the names that they have in the contract.
func (h *Handler) Fields(r *handbook.Record, _ dimension.ColumnSet) []audit.Field {
	fields := []audit.Field{field("Name", r.Name), field("IsArchived", r.Archived)}
	switch r.Kind {
	case handbook.Country:
		return append(fields, field("ShortName", r.ShortName), field("DefaultCurrencyId", r.DefaultCurrencyID), field("DefaultLanguageId", r.DefaultLanguageID))
	case handbook.Region:
		return append(fields, field("CountryId", r.CountryID))
	case handbook.City:
		return append(fields, field("CountryId", r.CountryID), field("RegionId", r.RegionID))
	default:
		return append(fields, field("Code", r.Code), field("Symbol", r.Symbol))
	}
}

func field[T any](name string, value T) audit.Field {
	return audit.Field{Name: name, Value: audit.ValueOf(value)}
}

// ExplainProject returns what AuditProjects finds of one project, and the places whose names it shows.
func (h *Handler) ExplainProject(ctx context.Context, id project.ID) (explanation audit.Explanation, places []handbook.Key, err error) {
	explanation.Name = "project " + id.String()
	err = h.Store.View(ctx, func(ctx context.Context, tx ports.Tx) error {
		p, err := findProject(ctx, tx, id)
		if err != nil || p == nil {
			return err
		}
		current, err := currentNames(ctx, tx, p.Places())
		if err != nil {
			return err
		}
		right, _ := current.Apply(*p)
		places = p.Places()
		explanation.Row = &audit.StoredRow{Fields: placementFields(*p), Version: audit.ValueOf(p.Version)}
		explanation.Differences = audit.Diff(explanation.Row.Fields, placementFields(right))
		switch {
		case right != *p:
			explanation.Finding = audit.ProjectName
		case len(current) < len(places):
			explanation.Finding = audit.Unresolved
		}
		return nil
	})
	return explanation, places, err
}

var errProjectFound = errors.New("the project is found")

// findProject returns nil if there is none. It goes through them all, since a host's project store cannot select by id.
func findProject(ctx context.Context, tx ports.Tx, id project.ID) (found *project.Placement, err error) {
	if tx.Projects() == nil {
		return nil, errors.New("the handbook has no project table")
	}
	err = tx.Projects().Find(ctx, project.Filter{All: true}, func(page []project.Placement) error {
		if i := slices.IndexFunc(page, func(p project.Placement) bool { return p.ID == id }); i >= 0 {
			found = new(page[i])
			return errProjectFound
		}
		return nil
	})
	if found != nil {
		return found, nil
	}
	return nil, err
}

func placementFields(p project.Placement) []audit.Field {
	var fields []audit.Field
	if p.RegionID != 0 {
		fields = append(fields, field("RegionId", p.RegionID), field("RegionName", p.RegionName))
	}
	if p.CityID != 0 {
		fields = append(fields, field("CityId", p.CityID), field("CityName", p.CityName))
	}
	return fields
}
