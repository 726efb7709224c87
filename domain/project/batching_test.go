package project_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// The ranges are small, so that ids, versions, names and marks collide.
var (
	ids   = rapid.Int64Range(1, 2)
	names = rapid.SampledFrom([]string{"A", "B", "C"})

	deliveries = rapid.Custom(func(t *rapid.T) delivery {
		return delivery{
			Record: handbook.Record{
				Kind:      rapid.SampledFrom(handbook.Kinds()).Draw(t, "kind"),
				ID:        ids.Draw(t, "id"),
				Name:      names.Draw(t, "name"),
				Version:   rapid.Int64Range(0, 12).Draw(t, "version"),
				Archived:  rapid.Bool().Draw(t, "archived"),
				CountryID: rapid.Ptr(ids, true).Draw(t, "country"),
			},
			MessageID: rapid.StringOfN(rapid.RuneFrom([]rune("abc")), 0, 2, -1).Draw(t, "message"),
		}
	})
	placements = rapid.Custom(func(t *rapid.T) project.Placement {
		return project.Placement{
			RegionID: ids.Draw(t, "region"), RegionName: names.Draw(t, "region name"),
			CityID: ids.Draw(t, "city"), CityName: names.Draw(t, "city name"),
		}
	})
)

func TestAnySplitIntoBatchesEqualsOneByOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		projects := rapid.SliceOfN(placements, 1, 4).Draw(t, "projects")
		sent := rapid.SliceOfN(deliveries, 8, 40).Draw(t, "sent")
		again := rapid.SliceOfN(rapid.SampledFrom(sent), 0, 10).Draw(t, "again")
		log := rapid.Permutation(slices.Concat(sent, again)).Draw(t, "log")

		want := model{state: newState(projects), inbox: map[inboxKey]bool{}}
		got := store{state: newState(projects), inbox: handbook.Inbox{}}
		for len(log) > 0 {
			size := rapid.IntRange(1, len(log)).Draw(t, "batch")
			for _, d := range log[:size] {
				want.Outcomes = append(want.Outcomes, want.apply(d))
			}
			got.applyBatch(t, log[:size])
			log = log[size:]

			// A user's edit may leave a wrong name, which only a rename mends.
			if rapid.Bool().Draw(t, "edit") {
				p := placements.Draw(t, "edited")
				want.Projects[0], got.Projects[0] = p, p
			}
		}
		if diff := cmp.Diff(want.state, got.state); diff != "" {
			t.Fatalf("(-one by one +in batches):\n%s", diff)
		}
	})
}

// store carries out plans as a database would.
type store struct {
	state
	inbox handbook.Inbox
}

func (s *store) applyBatch(t *rapid.T, batch []delivery) {
	var events []handbook.Event
	for _, d := range batch {
		events = append(events, handbook.Event{Record: &d.Record, Mark: handbook.MarkOf(d.Record.Kind, d.MessageID)})
	}
	var heads []handbook.Head
	for key, r := range s.Replica {
		heads = append(heads, handbook.Head{Key: key, Version: r.Version, Name: r.Name})
	}
	plan := s.inbox.Plan(events, heads, handbook.Newer)

	for i, r := range slices.Concat(plan.Updates, plan.Inserts) {
		if _, exists := s.Replica[r.Key()]; exists != (i < len(plan.Updates)) {
			t.Fatalf("%s is inserted though stored, or updated though not", r.Key())
		}
		s.Replica[r.Key()] = r
	}
	for _, mark := range plan.Marks {
		s.inbox[mark] = 0
	}
	s.Outcomes = append(s.Outcomes, plan.Outcomes...)
	s.refresh(t, plan.Renames, batch)
}

func (s *store) refresh(t *rapid.T, renames []handbook.Rename, batch []delivery) {
	filter, index := project.FilterFor(renames), project.NewRenames(renames)
	for i, p := range s.Projects {
		if !slices.Contains(filter.RegionIDs, p.RegionID) && !slices.Contains(filter.CityIDs, p.CityID) {
			continue
		}
		next, used := index.Apply(p)
		if (next != p) != (len(used) > 0) {
			t.Fatalf("%v became %v by %v", p, next, used)
		}
		for _, rename := range used {
			if cause := batch[rename.Cause].Record; cause.Key() != rename.Key || cause.Name != rename.Name {
				t.Fatalf("%v is put down to %v", rename, cause)
			}
		}
		s.Projects[i] = next
	}
}
