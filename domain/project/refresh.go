package project

import (
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// SystemActor is the author of the changes that a name refresh makes.
const SystemActor = "system:handbook-sync"

// Placement is a project's region and city, with the names that it shows for them.
type Placement struct {
	ID         ID
	Version    int64
	RegionID   int64
	RegionName string
	CityID     int64
	CityName   string
}

// Places returns the keys of p's region and city. An id of 0 means that p has none.
func (p Placement) Places() []handbook.Key {
	places := []handbook.Key{{Kind: handbook.Region, ID: p.RegionID}, {Kind: handbook.City, ID: p.CityID}}
	return slices.DeleteFunc(places, func(place handbook.Key) bool { return place.ID == 0 })
}

// Refresh tells a store to give a project these names, provided that it is still
// at this Version, and to raise that version by one.
type Refresh struct {
	Placement
	// Trace is that of the event which caused the refresh.
	Trace event.Trace
}

// Filter selects the projects that are in any of the regions or cities.
type Filter struct {
	RegionIDs, CityIDs []int64
	// All selects every project instead.
	All bool
}

// Renames holds the names that projects must show, by region or city.
type Renames map[handbook.Key]handbook.Rename

// NewRenames indexes renames.
func NewRenames(renames []handbook.Rename) Renames {
	index := make(Renames, len(renames))
	for _, rename := range renames {
		index[rename.Key] = rename
	}
	return index
}

// FilterFor selects the projects that renames may concern.
func FilterFor(renames []handbook.Rename) Filter {
	var filter Filter
	for _, rename := range renames {
		if rename.Key.Kind == handbook.Region {
			filter.RegionIDs = append(filter.RegionIDs, rename.Key.ID)
		} else {
			filter.CityIDs = append(filter.CityIDs, rename.Key.ID)
		}
	}
	return filter
}

// Apply is the name refresh, HR-6. It returns p with current names, and the
// renames that changed it: none if p showed those names already.
func (r Renames) Apply(p Placement) (Placement, []handbook.Rename) {
	var used []handbook.Rename
	if rename, ok := r[handbook.Key{Kind: handbook.Region, ID: p.RegionID}]; ok && rename.Name != p.RegionName {
		p.RegionName = rename.Name
		used = append(used, rename)
	}
	if rename, ok := r[handbook.Key{Kind: handbook.City, ID: p.CityID}]; ok && rename.Name != p.CityName {
		p.CityName = rename.Name
		used = append(used, rename)
	}
	return p, used
}

// Forecast is what some names would do to the projects.
type Forecast struct {
	// Projects counts all, and Renamed those that would get another name.
	Projects, Renamed int64
	// Example is a project, if possible a renamed one. It is zero if there is none.
	Example ID
}

// Add counts some projects.
func (f *Forecast) Add(names Renames, projects []Placement) {
	for _, p := range projects {
		_, used := names.Apply(p)
		if f.Projects == 0 || len(used) > 0 && f.Renamed == 0 {
			f.Example = p.ID
		}
		f.Projects++
		if len(used) > 0 {
			f.Renamed++
		}
	}
}
