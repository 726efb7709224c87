package dimension

import (
	"slices"
	"time"
)

const (
	// maxTied bounds the entities that a Frontier remembers at its time, and maxMarks its marks.
	maxTied  = 1 << 16
	maxMarks = 4
)

// Frontier is the latest time of the rows that come before a consumer's place in a partition. An
// event with a later time of its own wins in any case, so it needs no look-up.
type Frontier struct {
	latest time.Time
	// tied are all the entities whose rows have that time, or nil if they are not known. With them
	// a coarse clock costs no look-up either.
	tied map[Key]bool
	// marks are times that count from an offset on, in the order of their offsets.
	marks []mark
	// position is the copy's. The events before it are read again, from an unknown frontier.
	position int64
	saved    time.Time
}

type mark struct {
	from   int64
	latest time.Time
}

// NewFrontier returns that of a partition which the copy has stored up to position, with rows as late as latest.
func NewFrontier(position int64, latest time.Time) *Frontier {
	return &Frontier{position: position, saved: latest, marks: []mark{{position, latest}}}
}

// Raise says that rows as late as latest come before the event at offset from. That covers the
// rows that the partition's consumer did not write.
func (f *Frontier) Raise(from int64, latest time.Time) {
	last := len(f.marks) - 1
	switch {
	case !latest.After(f.At(from)):
	case last >= 0 && (f.marks[last].from == from || len(f.marks) == maxMarks):
		f.marks[last] = mark{from, latest}
	default:
		f.marks = append(f.marks, mark{from, latest})
	}
}

// At returns the frontier for the event at offset, in the next batch.
func (f *Frontier) At(offset int64) time.Time {
	latest := f.latest
	for _, m := range f.marks {
		if m.from <= offset {
			latest = later(latest, m.latest)
		}
	}
	return latest
}

// NeedsLookUp reports whether time alone could decide wrongly for the offer at offset.
func (f *Frontier) NeedsLookUp(offset int64, offer Offer) bool {
	switch {
	case !offer.OwnTime, offset < f.position:
		return true
	case offer.UpsertedAt.After(offer.Frontier):
		return false
	default:
		level := offer.UpsertedAt.Equal(offer.Frontier) && offer.Frontier.Equal(f.latest)
		return !level || f.tied == nil || f.tied[offer.Key]
	}
}

// Reach moves the frontier to offset, once all before it is stored.
func (f *Frontier) Reach(offset int64) {
	if marked := f.At(offset); marked.After(f.latest) {
		f.latest = marked
		f.tied = nil
	}
	f.marks = slices.DeleteFunc(f.marks, func(m mark) bool { return m.from <= offset })
}

// Pass moves the frontier over offers that are stored.
func (f *Frontier) Pass(offers []Offer, steps []Step) {
	before := f.latest
	for _, step := range steps {
		f.latest = later(f.latest, step.Reached)
	}
	if f.latest.After(before) {
		f.tied = map[Key]bool{}
	}
	for i, step := range steps {
		if f.tied != nil && step.Reached.Equal(f.latest) {
			f.tied[offers[i].Key] = true
		}
	}
	if len(f.tied) > maxTied {
		f.tied = nil
	}
}

// Latest returns the time to save with the partition's position.
func (f *Frontier) Latest() time.Time { return later(f.saved, f.latest) }
