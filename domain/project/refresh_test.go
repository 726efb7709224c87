package project_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
)

func rename(kind handbook.Kind, id int64, name string) handbook.Rename {
	return handbook.Rename{Key: handbook.Key{Kind: kind, ID: id}, Name: name, Cause: int(id)}
}

func TestHR6_ApplyChangesOnlyNamesThatDiffer(t *testing.T) {
	type renames = []handbook.Rename
	before := project.Placement{ID: project.ID{1}, Version: 4, RegionID: 1, RegionName: "R", CityID: 2, CityName: "C"}
	region, city := rename(handbook.Region, 1, "R2"), rename(handbook.City, 2, "C2")
	for name, c := range map[string]struct {
		offered, used renames
		region, city  string
	}{
		"no rename":             {nil, nil, "R", "C"},
		"its region":            {renames{region}, renames{region}, "R2", "C"},
		"its city":              {renames{city}, renames{city}, "R", "C2"},
		"both":                  {renames{city, region}, renames{region, city}, "R2", "C2"},
		"a name it shows":       {renames{rename(handbook.Region, 1, "R"), city}, renames{city}, "R", "C2"},
		"both names it shows":   {renames{rename(handbook.Region, 1, "R"), rename(handbook.City, 2, "C")}, nil, "R", "C"},
		"its ids, another kind": {renames{rename(handbook.Region, 2, "X"), rename(handbook.City, 1, "X")}, nil, "R", "C"},
	} {
		t.Run(name, func(t *testing.T) {
			want := before
			want.RegionName, want.CityName = c.region, c.city
			got, used := project.NewRenames(c.offered).Apply(before)
			if diff := cmp.Diff(want, got) + cmp.Diff(c.used, used); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestFilterForSelectsTheRenamedPlaces(t *testing.T) {
	got := project.FilterFor([]handbook.Rename{rename(handbook.Region, 1, "A"), rename(handbook.City, 2, "B"), rename(handbook.City, 3, "C")})
	if diff := cmp.Diff(project.Filter{RegionIDs: []int64{1}, CityIDs: []int64{2, 3}}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if project.FilterFor(nil).All {
		t.Error("no renames select every project")
	}
}

func BenchmarkRenamesApply(b *testing.B) {
	var list []handbook.Rename
	for id := range int64(500) {
		list = append(list, rename(handbook.Region, id, "New"), rename(handbook.City, id, "New"))
	}
	renames := project.NewRenames(list)
	p := project.Placement{RegionID: 16, RegionName: "New", CityID: 7, CityName: "Old"}
	b.ReportAllocs()
	for b.Loop() {
		renames.Apply(p)
	}
}
