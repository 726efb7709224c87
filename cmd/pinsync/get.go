package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

type getCmd struct {
	Kind   string   `arg:"" enum:"country,region,city,currency,project,developer" help:"country, region, city, currency, project or developer."`
	IDs    []string `arg:"" name:"id" help:"Numbers, or GUIDs for projects and developers."`
	Format format   `embed:""`
}

func (c *getCmd) Help() string { return "It needs no broker. Exit 1 means that an id was not found." }

func (c *getCmd) Run(ctx context.Context, s *settings, con console) error {
	st, cleanup, err := injectStores(s)
	if err != nil {
		return err
	}
	defer cleanup()
	switch {
	case c.Kind == "developer" && st.developers == nil:
		return errNoClickHouse
	case c.Kind == "developer":
		return c.developers(ctx, con, app.NewDeveloperReader(st.developers))
	case st.chessboard == nil:
		return errNoPostgres
	case c.Kind == "project":
		return c.projects(ctx, con, st.chessboard)
	}
	kinds := handbook.Kinds()
	return c.records(ctx, con, st.chessboard, kinds[slices.IndexFunc(kinds, func(k handbook.Kind) bool { return k.String() == c.Kind })])
}

// entry is one result, for scripts and for people.
type entry[J any] struct {
	json  J
	cells []any
}

// show reads the ids that c names and prints what was found, in the order asked.
func show[ID comparable, J any](
	c *getCmd, con console, parse func(string) (ID, error), header []any, read func([]ID) (map[ID]entry[J], error),
) error {
	ids := make([]ID, len(c.IDs))
	for i, text := range c.IDs {
		var err error
		if ids[i], err = parse(text); err != nil {
			return fmt.Errorf("%q is not the id of a %s", text, c.Kind)
		}
	}
	found, err := read(ids)
	if err != nil {
		return err
	}
	var (
		results []J
		rows    [][]any
		outcome error
	)
	for _, id := range ids {
		if e, ok := found[id]; ok {
			results, rows = append(results, e.json), append(rows, e.cells)
		} else {
			fmt.Fprintf(con.err, "%s %v was not found\n", c.Kind, id)
			outcome = errFound
		}
	}
	err = c.Format.print(con, results, func(t *table) {
		for _, row := range slices.Insert(rows, 0, header) {
			t.row(row...)
		}
	})
	if err != nil {
		return err
	}
	return outcome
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

func (c *getCmd) records(ctx context.Context, con console, pg *chessboard, kind handbook.Kind) error {
	header := append([]any{"ID", "NAME", "ARCHIVED"}, map[handbook.Kind][]any{
		handbook.Country:  {"VERSION", "SHORT NAME", "CURRENCY", "LANGUAGE"},
		handbook.Region:   {"LAST EVENT", "COUNTRY"},
		handbook.City:     {"VERSION", "COUNTRY", "REGION"},
		handbook.Currency: {"VERSION", "CODE", "SYMBOL"},
	}[kind]...)
	parse := func(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) }
	return show(c, con, parse, header, func(ids []int64) (map[int64]entry[recordJSON], error) {
		records, err := pg.replica.Records(ctx, kind, ids...)
		found := map[int64]entry[recordJSON]{}
		for _, r := range records {
			found[r.ID] = recordEntry(r)
		}
		return found, err
	})
}

func recordEntry(r handbook.Record) entry[recordJSON] {
	e := entry[recordJSON]{cells: []any{r.ID, r.Name, r.Archived}, json: recordJSON{
		ID: r.ID, Name: r.Name, Archived: r.Archived, ReplicaVersion: &r.Version,
		ShortName: r.ShortName, DefaultCurrencyID: r.DefaultCurrencyID, DefaultLanguageID: r.DefaultLanguageID,
		CountryID: r.CountryID, RegionID: r.RegionID, Code: r.Code, Symbol: r.Symbol,
	}}
	switch r.Kind {
	case handbook.Country:
		e.cells = append(e.cells, r.Version, orDash(r.ShortName), orDash(r.DefaultCurrencyID), orDash(r.DefaultLanguageID))
	case handbook.Region:
		e.json.ReplicaVersion, e.json.LastEventAt = nil, new(r.LastEventAt())
		e.cells = append(e.cells, r.LastEventAt().Format(time.RFC3339Nano), orDash(r.CountryID))
	case handbook.City:
		e.cells = append(e.cells, r.Version, orDash(r.CountryID), orDash(r.RegionID))
	case handbook.Currency:
		e.cells = append(e.cells, r.Version, orDash(r.Code), orDash(r.Symbol))
	}
	return e
}

func (c *getCmd) projects(ctx context.Context, con console, pg *chessboard) error {
	header := []any{"ID", "NAME", "REGION", "CITY", "VERSION", "UPDATED BY"}
	return show(c, con, uuid.Parse, header, func(ids []uuid.UUID) (map[uuid.UUID]entry[jsontext.Value], error) {
		projects, err := pg.projects.Get(ctx, ids...)
		found := map[uuid.UUID]entry[jsontext.Value]{}
		for _, p := range projects {
			snapshot, err := jsoncodec.EncodeProject(p)
			if err != nil {
				return nil, err
			}
			found[p.ID] = entry[jsontext.Value]{snapshot, []any{p.ID, p.Name, p.RegionName, p.CityName, p.Version, p.UpdatedBy}}
		}
		return found, err
	})
}

type labelJSON struct {
	ID         uuid.UUID  `json:"Id"`
	Name       string     `json:"Name"`
	LegalName  *string    `json:"LegalName"`
	Status     string     `json:"Status"`
	LogoFileID *uuid.UUID `json:"LogoFileId"`
}

func (c *getCmd) developers(ctx context.Context, con console, reader *app.DeveloperReader) error {
	header := []any{"ID", "NAME", "LEGAL NAME", "STATUS", "LOGO"}
	return show(c, con, uuid.Parse, header, func(ids []uuid.UUID) (map[uuid.UUID]entry[labelJSON], error) {
		labels, err := reader.Labels(ctx, ids...)
		found := map[uuid.UUID]entry[labelJSON]{}
		for id, l := range labels {
			found[id] = entry[labelJSON]{
				labelJSON{id, l.Name, l.LegalName, string(l.Status), l.LogoFileID},
				[]any{id, l.Name, orDash(l.LegalName), l.Status, orDash(l.LogoFileID)},
			}
		}
		return found, err
	})
}
