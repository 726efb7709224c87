package audit

import (
	"iter"
	"math"
)

// entry is the snapshot that a row should equal.
type entry struct {
	version Version
	digest  uint64
	time    int64
	// stored says that Compare has seen the row, and sound that it needs no repair.
	stored, sound bool
}

func (e entry) print(key Key) Print {
	return Print{Key: key, Version: e.version, Digest: e.digest, Time: e.time}
}

// Expectation is what a copy should hold. Give it the events, in partition
// order, then Compare each stored row, then ask what is Missing.
type Expectation struct {
	entries map[Key]entry
	// allowed is the highest version that a row may have without a consumed event.
	allowed map[Key]Version
	// rivals holds, for a row, the latest time of a lower version. A repair must be later still.
	rivals map[Key]int64
	// omitted holds each entry's Print.Omitted. It is a separate map since few copies have any.
	omitted map[Key]uint64
}

// NewExpectation returns an Expectation of an empty copy.
func NewExpectation() *Expectation {
	return &Expectation{entries: map[Key]entry{}, allowed: map[Key]Version{}, rivals: map[Key]int64{}, omitted: map[Key]uint64{}}
}

// Expect notes a consumed event. A row should equal its event of the highest version. Among
// equal versions that is the one with the latest Time, and then the first.
func (x *Expectation) Expect(event Print) {
	e, known := x.entries[event.Key]
	if !known || event.compare(e.print(event.Key)) > 0 {
		x.entries[event.Key] = entry{version: event.Version, digest: event.Digest, time: event.Time}
		if delete(x.omitted, event.Key); event.Omitted != 0 {
			x.omitted[event.Key] = event.Omitted
		}
		if known && e.time > event.Time {
			x.noteRival(event.Key, e.time)
		}
	} else if event.Time > e.time {
		x.noteRival(event.Key, event.Time)
	}
}

// Omitted returns the Print.Omitted of the event that the row of key should equal.
func (x *Expectation) Omitted(key Key) uint64 { return x.omitted[key] }

// ExpectSuperseded notes a dead letter that was stale when it was replayed. It is expected
// unless an allowed event of at least its version explains that. Call it after Expect and Allow.
func (x *Expectation) ExpectSuperseded(event Print) {
	if !x.allows(event) {
		x.Expect(event)
	}
}

func (x *Expectation) noteRival(key Key, time int64) { x.rivals[key] = max(x.rivals[key], time) }

// Allow notes an event that may or may not be stored. Its row is then no finding at any
// version up to the event's.
func (x *Expectation) Allow(event Print) {
	if !x.allows(event) {
		x.allowed[event.Key] = event.Version
	}
}

// Excuse is Allow for an event of any version.
func (x *Expectation) Excuse(key Key) {
	x.Allow(Print{Key: key, Version: Version{math.MaxInt64, math.MaxInt64}})
}

func (x *Expectation) allows(row Print) bool {
	limit, ok := x.allowed[row.Key]
	return ok && row.Version.compare(limit) <= 0
}

// Compare returns the finding for a stored row, or false if it has none.
func (x *Expectation) Compare(row Print) (Finding, bool) {
	e, expected := x.entries[row.Key]
	if !expected {
		if _, allowed := x.allowed[row.Key]; allowed {
			return "", false
		}
		return Expired, true
	}

	var finding Finding
	switch order := row.compare(e.print(row.Key)); {
	case order > 0 && x.allows(row):
	case row.Version.compare(e.version) > 0:
		finding = Ahead
	case order < 0 && row.Time > e.time:
		finding = Outranked
	case order < 0:
		finding = Older
	case row.Digest != e.digest: // a row that is only later was written by a repair
		finding = Different
	}
	if finding != "" && row.Time > e.time {
		x.noteRival(row.Key, row.Time)
	} else if finding == Ahead && row.Time == e.time && row.Time != 0 {
		x.noteRival(row.Key, row.Time+1) // at the same time, its version would win
	}
	e.stored, e.sound = true, !finding.Drift()
	x.entries[row.Key] = e
	return finding, finding != ""
}

// Missing yields the keys that were expected and never compared.
func (x *Expectation) Missing() iter.Seq[Key] {
	return func(yield func(Key) bool) {
		for key, e := range x.entries {
			if !e.stored && !yield(key) {
				return
			}
		}
	}
}

// Distrust has Repairs treat a row that is Ahead as drifted.
func (x *Expectation) Distrust(key Key) {
	if e, expected := x.entries[key]; expected {
		e.sound = false
		x.entries[key] = e
	}
}

// Repairs reports whether event is the one that a drifted row should equal. It
// says so once for each row.
func (x *Expectation) Repairs(event Print) bool {
	e, expected := x.entries[event.Key]
	if event.Omitted = 0; !expected || e.sound || e.print(event.Key) != event {
		return false
	}
	e.sound = true
	x.entries[event.Key] = e
	return true
}

// Rival returns the time that the row must be later than when event repairs it. It reports
// false if the event's own time is late enough.
func (x *Expectation) Rival(event Print) (time int64, ok bool) {
	time, ok = x.rivals[event.Key]
	return time, ok && time > event.Time
}
