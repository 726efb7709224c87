package postgrescli

import (
	"context"
	"strconv"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// kinds returns what get can read.
func (r *replica) kinds() []part.Kind {
	kinds := []part.Kind{
		r.records(handbook.Country, "VERSION", "SHORT NAME", "CURRENCY", "LANGUAGE"),
		r.records(handbook.Region, "LAST EVENT", "COUNTRY"),
		r.records(handbook.City, "VERSION", "COUNTRY", "REGION"),
		r.records(handbook.Currency, "VERSION", "CODE", "SYMBOL"),
	}
	if r.cfg.EncodeProject != nil {
		kinds = append(kinds, r.builtInProjects())
	} else if r.cfg.ProjectSpec != nil {
		kinds = append(kinds, r.mappedProjects())
	}
	return kinds
}

func (r *replica) records(kind handbook.Kind, columns ...any) part.Kind {
	return part.Lookup[int64, handbook.Record]{
		Name: kind.String(), Header: append([]any{"ID", "NAME", "ARCHIVED"}, columns...),
		Parse: func(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) },
		Find: func(ctx context.Context, ids ...int64) ([]handbook.Record, error) {
			return r.database.Records(ctx, kind, ids...)
		},
		ID:    func(record handbook.Record) int64 { return record.ID },
		Entry: recordEntry,
	}.Kind(ports.StreamHandbook)
}

type recordJSON struct {
	ID                int64      `json:"Id"`
	Name              string     `json:"Name"`
	Archived          bool       `json:"IsArchived"`
	ReplicaVersion    *int64     `json:"ReplicaVersion,omitzero"`
	LastEventAt       *time.Time `json:"LastEventAt,omitzero"`
	ShortName         *string    `json:"ShortName,omitzero"`
	DefaultCurrencyID *int64     `json:"DefaultCurrencyId,omitzero"`
	DefaultLanguageID *int64     `json:"DefaultLanguageId,omitzero"`
	CountryID         *int64     `json:"CountryId,omitzero"`
	RegionID          *int64     `json:"RegionId,omitzero"`
	Code              *string    `json:"Code,omitzero"`
	Symbol            *string    `json:"Symbol,omitzero"`
}

func recordEntry(r handbook.Record) (part.Entry, error) {
	cells := []any{r.ID, r.Name, r.Archived}
	record := recordJSON{
		ID: r.ID, Name: r.Name, Archived: r.Archived, ReplicaVersion: &r.Version,
		ShortName: r.ShortName, DefaultCurrencyID: r.DefaultCurrencyID, DefaultLanguageID: r.DefaultLanguageID,
		CountryID: r.CountryID, RegionID: r.RegionID, Code: r.Code, Symbol: r.Symbol,
	}
	switch r.Kind {
	case handbook.Country:
		cells = append(cells, r.Version, part.OrDash(r.ShortName), part.OrDash(r.DefaultCurrencyID), part.OrDash(r.DefaultLanguageID))
	case handbook.Region:
		record.ReplicaVersion = nil
		record.LastEventAt = new(r.LastEventAt())
		cells = append(cells, r.LastEventAt().Format(time.RFC3339Nano), part.OrDash(r.CountryID))
	case handbook.City:
		cells = append(cells, r.Version, part.OrDash(r.CountryID), part.OrDash(r.RegionID))
	case handbook.Currency:
		cells = append(cells, r.Version, part.OrDash(r.Code), part.OrDash(r.Symbol))
	}
	return part.NewEntry(record, cells...)
}
