package project_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
)

func valid() project.Project {
	return project.Project{
		ID: project.ID{1}, DeveloperID: project.ID{2}, Name: "Riverside",
		References: handbook.References{CountryID: 1, RegionID: 16, CityID: 7},
		RegionName: "Tatarstan", CityName: "Kazan",
		Version: 3, UpdatedAt: time.Unix(1_700_000_000, 0), UpdatedBy: "anna",
	}
}

func jsonOfSize(size int) []byte { return []byte(`"` + strings.Repeat("a", size-2) + `"`) }

func TestAttributesAreAnyJSONOfUpTo512KiB(t *testing.T) {
	for _, attributes := range [][]byte{nil, {}, []byte(`null`), []byte(`{"floors": [9]}`), jsonOfSize(512 << 10)} {
		p := valid()
		p.Attributes = attributes
		if err := p.Validate(); err != nil {
			t.Errorf("%.20s: %v", attributes, err)
		}
	}
}

func TestValidateNamesTheField(t *testing.T) {
	for want, spoil := range map[string]func(*project.Project){
		"ID is empty":                 func(p *project.Project) { p.ID = project.ID{} },
		"DeveloperID is empty":        func(p *project.Project) { p.DeveloperID = project.ID{} },
		"Name is blank":               func(p *project.Project) { p.Name = " " },
		"Name contains NUL":           func(p *project.Project) { p.Name = "A\x00" },
		"Name is 4097 bytes":          func(p *project.Project) { p.Name = strings.Repeat("a", 4097) },
		"UpdatedBy is not UTF-8":      func(p *project.Project) { p.UpdatedBy = "\xff" },
		"Attributes are not JSON":     func(p *project.Project) { p.Attributes = []byte(`{`) },
		"Attributes are 524289 bytes": func(p *project.Project) { p.Attributes = jsonOfSize(512<<10 + 1) },
	} {
		p := valid()
		spoil(&p)
		err := p.Validate()
		if !errors.Is(err, project.ErrInvalid) || !strings.Contains(err.Error(), ": "+want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if _, ok := errors.AsType[*event.Defect](err); ok {
			t.Errorf("%v is an event's defect", err)
		}
	}
}

func TestAPlacementIsTheProjectsPlacesAndNames(t *testing.T) {
	got := valid().Placement()
	want := project.Placement{ID: project.ID{1}, Version: 3, RegionID: 16, RegionName: "Tatarstan", CityID: 7, CityName: "Kazan"}
	places := []handbook.Key{{Kind: handbook.Region, ID: 16}, {Kind: handbook.City, ID: 7}}
	if diff := cmp.Diff(want, got) + cmp.Diff(places, got.Places()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestUpsertedCarriesTheProjectsVersionAndTime(t *testing.T) {
	p := valid()
	want := event.Outgoing{AggregateID: p.ID, AggregateType: "Project", Version: 3, OccurredAt: p.UpdatedAt, Payload: []byte(`{}`)}
	if diff := cmp.Diff(want, p.Upserted([]byte(`{}`))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAProjectWithNoRegionRefersToNone(t *testing.T) {
	if diff := cmp.Diff([]handbook.Key{{Kind: handbook.City, ID: 7}}, project.Placement{CityID: 7}.Places()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
