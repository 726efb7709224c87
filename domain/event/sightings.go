package event

import (
	"slices"
	"time"
)

// maxSightings bounds memory, and still keeps WaitingSince within about a tenth of a long wait.
const maxSightings = 256

// Sightings remembers when the offsets of a partition were first seen, since a timestamp is only
// what a producer's clock said. The zero value works.
type Sightings struct {
	// seen rises in both fields.
	seen []sighting
}

// sighting says that the offsets from the previous end up to this one were first seen at at, or later.
type sighting struct {
	end int64
	at  time.Time
}

// See notes where the partition ends now.
func (s *Sightings) See(end int64, now time.Time) {
	if i := slices.IndexFunc(s.seen, func(earlier sighting) bool { return earlier.end >= end }); i >= 0 {
		s.seen = s.seen[:i+1]
		s.seen[i].end = end // The log may have lost its tail.
		return
	}
	s.seen = append(s.seen, sighting{end, now})
	if len(s.seen) > maxSightings {
		s.thin(now)
	}
}

// thin joins the two sightings that are closest for their age. The earlier time stays, so a wait
// is never understated.
func (s *Sightings) thin(now time.Time) {
	// Joining i with the next dates offsets back that were seen until the one after that.
	cost := func(i int) float64 {
		return s.seen[i+2].at.Sub(s.seen[i].at).Seconds() / (now.Sub(s.seen[i].at).Seconds() + 1)
	}
	best := 0
	for i := 1; i+2 < len(s.seen); i++ {
		if cost(i) < cost(best) {
			best = i
		}
	}
	s.seen[best].end = s.seen[best+1].end
	s.seen = slices.Delete(s.seen, best+1, best+2)
}

// WaitingSince returns the earlier of a message's timestamp and the time when its offset was first seen.
func (s *Sightings) WaitingSince(offset int64, stamped time.Time) time.Time {
	i := slices.IndexFunc(s.seen, func(seen sighting) bool { return offset < seen.end })
	if i < 0 || stamped.Before(s.seen[i].at) {
		return stamped
	}
	return s.seen[i].at
}
