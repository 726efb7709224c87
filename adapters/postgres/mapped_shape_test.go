package postgres_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
)

type spoiler = func(*postgres.ProjectSpec)

func publishing(columns ...string) spoiler {
	return func(s *postgres.ProjectSpec) {
		s.Snapshots = ""
		s.Publish = columns
	}
}

func TestASpecThatCannotWorkIsRefused(t *testing.T) {
	type spec = postgres.ProjectSpec
	for want, spoil := range map[string]spoiler{
		"table is not set":            func(s *spec) { s.Table = "" },
		"lacks id":                    func(s *spec) { s.Columns.ID = "" },
		"lacks version":               func(s *spec) { s.Columns.Version = "" },
		"both region_id and":          func(s *spec) { s.Columns.RegionName = "" },
		"both city_id and":            func(s *spec) { s.Columns.CityID = "" },
		"the city or both":            func(s *spec) { s.Columns = postgres.ProjectColumns{ID: "a", Version: "b"} },
		"both region_name and city_n": func(s *spec) { s.Columns.CityName = "RegionName" },
		"list its columns in publish": func(s *spec) { s.Snapshots = "" },
		"keep one":                    func(s *spec) { s.Publish = []string{"Id"} },
		"item 2 of publish is empty":  publishing("Id", ""),
		`publish lists "Id" twice`:    publishing("Id", "p", "Id"),
		"a column in publish is":      publishing("a\x00"),
		"cannot store as text":        func(s *spec) { s.Actor = "a\x00" },
		"actor is set, but columns lacks updated_by": func(s *spec) {
			s.Actor = "robot"
			s.Columns.UpdatedBy = ""
		},
		"at most 63 bytes": func(s *spec) { s.Snapshots = strings.Repeat("я", 32) },
	} {
		s := estates()
		spoil(&s)
		if _, err := postgres.NewMappedProjects(nil, s, postgres.Config{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCheckShapeNamesWhatAMappedTableLacks(t *testing.T) {
	type spec = postgres.ProjectSpec
	h := withEstate(t)
	h.exec(t, `CREATE MATERIALIZED VIEW stale AS TABLE snapshots; CREATE TABLE bare AS TABLE "Estates";
		CREATE DOMAIN label AS varchar(5); ALTER TABLE "Estates" ADD short label, ADD made text GENERATED ALWAYS AS (p) STORED,
			ADD author uuid, ADD born timestamptz NOT NULL DEFAULT now()`)
	for want, spoil := range map[string]spoiler{
		`table "public"."estates" is missing`:                              func(s *spec) { s.Table = "estates" },
		`view "public"."Snapshots" is missing`:                             func(s *spec) { s.Snapshots = "Snapshots" },
		`"public"."stale" is not a plain view`:                             func(s *spec) { s.Snapshots = "stale" },
		`"public"."snapshots" is not a plain table`:                        func(s *spec) { s.Table = "snapshots" },
		`"sites"."payload" is missing`:                                     func(s *spec) { s.Snapshots = "sites" },
		`"cityid" is missing (names are exact, and there is "CityId")`:     func(s *spec) { s.Columns.CityID = "cityid" },
		`a rising version: run ALTER TABLE "public"."Estates" ADD "Revis`:  func(s *spec) { s.Columns.Version = "xmin" },
		`"short" is label, too short for the actor "system:handbook-sync"`: func(s *spec) { s.Columns.UpdatedBy = "short" },
		`"made" is generated`:                                              func(s *spec) { s.Columns.CityName = "made" },
		`"bare"."Id" has no index`:                                         func(s *spec) { s.Table = "bare" },
		`"Estates"."Title" is missing`:                                     publishing("Id", "Title"),
		`"id" is missing (names are exact, and there is "Id")`:             publishing("id"),
		`is no uuid: set actor to`:                                         func(s *spec) { s.Columns.UpdatedBy = "author" },
		`"p" is text, not a boolean, or a time that is NULL`:               func(s *spec) { s.Columns.Deleted = "p" },
		`"born" is a time that cannot be NULL`:                             func(s *spec) { s.Columns.Deleted = "born" },
		"<nil>":                                                            func(s *spec) { s.Columns.CityName = "short" },
	} {
		s := estates()
		spoil(&s)
		if err := h.mapped(t, s).CheckShape(t.Context()); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}

	store := h.mapped(t, estates())
	if warnings, err := store.Warnings(t.Context()); len(warnings) > 0 || err != nil {
		t.Errorf("with both indexes: %v, %v", warnings, err)
	}
	h.exec(t, `DROP INDEX by_city; CREATE INDEX ON "Estates" ("RegionId", "CityId"); CREATE INDEX ON "Estates" ("CityId") WHERE p = 'x'`)
	must(t, store.CheckShape(t.Context()))
	warnings, err := store.Warnings(t.Context())
	if len(warnings) != 1 || warnings[0].Name != "missing-index" || !strings.HasSuffix(warnings[0].Text, `: CREATE INDEX CONCURRENTLY ON "public"."Estates" ("CityId")`) {
		t.Errorf("with no index that serves a city: %v, %v", warnings, err)
	}
}
