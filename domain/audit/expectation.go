package audit

import (
	"iter"
	"math"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// entry is the snapshot that a row should equal.
type entry struct {
	version int64
	digest  uint64
	time    int64
	// stored says that Compare has seen the row, and sound that it needs no repair.
	stored, sound bool
}

func (e entry) fingerprint(key Key) Fingerprint {
	return Fingerprint{Key: key, Version: e.version, Digest: e.digest, Time: e.time}
}

// Expectation is what a copy should hold. Add the events, in partition order, and call
// EndEvents. Then Compare each stored row, and ask what is Missing.
type Expectation struct {
	scope   Scope
	entries map[Key]entry
	// allowed is the highest version that a row may have without an expected event.
	allowed map[Key]int64
	// timeToBeat holds, for a row, the latest time of a lower version. A repair must be later still.
	timeToBeat map[Key]int64
	// omitted holds each entry's Fingerprint.Omitted. It is a separate map since few copies have any.
	omitted map[Key]dimension.ColumnSet
	// superseded are the dead letters that were stale when they were replayed.
	superseded []Fingerprint
}

// NewExpectation returns an Expectation of an empty copy.
func NewExpectation(scope Scope) *Expectation {
	return &Expectation{
		scope:      scope,
		entries:    map[Key]entry{},
		allowed:    map[Key]int64{},
		timeToBeat: map[Key]int64{},
		omitted:    map[Key]dimension.ColumnSet{},
	}
}

// Add takes in an event. If the copy need not hold it, Add returns the finding that says why.
func (x *Expectation) Add(e Event) (Finding, bool) {
	finding := e.finding(x.scope)
	switch {
	case !e.HasRow, finding == Overruled:
	case finding == "":
		x.expect(e.Snapshot)
	case e.Decision.Resolution == event.Superseded:
		x.superseded = append(x.superseded, e.Snapshot)
	case e.Decision.Resolution == event.Corrected:
		x.Allow(e.Snapshot.Key, math.MaxInt64) // The correction may be of any version.
	default:
		x.Allow(e.Snapshot.Key, e.Snapshot.Version)
	}
	return finding, finding != ""
}

// EndEvents expects each superseded letter, unless an allowed event of at least its version
// explains why it was stale.
func (x *Expectation) EndEvents() {
	for _, snapshot := range x.superseded {
		if !x.allows(snapshot.Key, snapshot.Version) {
			x.expect(snapshot)
		}
	}
	x.superseded = nil
}

// expect keeps the event of the highest version. Among equal versions that is the one with
// the latest Time, and then the first.
func (x *Expectation) expect(event Fingerprint) {
	e, known := x.entries[event.Key]
	if known && event.compare(e.fingerprint(event.Key)) <= 0 {
		if event.Time > e.time {
			x.mustBeat(event.Key, event.Time)
		}
		return
	}
	if known && e.time > event.Time {
		x.mustBeat(event.Key, e.time)
	}
	x.entries[event.Key] = entry{version: event.Version, digest: event.Digest, time: event.Time}
	if event.Omitted == 0 {
		delete(x.omitted, event.Key)
	} else {
		x.omitted[event.Key] = event.Omitted
	}
}

func (x *Expectation) mustBeat(key Key, time int64) { x.timeToBeat[key] = max(x.timeToBeat[key], time) }

// Allow notes a snapshot that may or may not be stored. Its row is then no finding at any
// version up to this one.
func (x *Expectation) Allow(key Key, version int64) {
	if !x.allows(key, version) {
		x.allowed[key] = version
	}
}

func (x *Expectation) allows(key Key, version int64) bool {
	limit, ok := x.allowed[key]
	return ok && version <= limit
}

// Omitted returns the Fingerprint.Omitted of the event that the row of key should equal.
func (x *Expectation) Omitted(key Key) dimension.ColumnSet { return x.omitted[key] }

// Compare returns the finding for a stored row, or false if it has none.
func (x *Expectation) Compare(row Fingerprint) (Finding, bool) {
	e, expected := x.entries[row.Key]
	if !expected {
		if _, allowed := x.allowed[row.Key]; allowed {
			return "", false
		}
		return Expired, true
	}

	var finding Finding
	order := row.compare(e.fingerprint(row.Key))
	switch {
	case order > 0 && x.allows(row.Key, row.Version):
	case row.Version > e.version:
		finding = Ahead
	case order < 0 && row.Time > e.time:
		finding = Outranked
	case order < 0:
		finding = Older
	case row.Digest != e.digest: // a row that is only later was written by a repair
		finding = Different
	}

	if finding != "" && row.Time > e.time {
		x.mustBeat(row.Key, row.Time)
	} else if finding == Ahead && row.Time == e.time && row.Time != 0 {
		x.mustBeat(row.Key, row.Time+1) // at the same time, its version would win
	}
	e.stored = true
	e.sound = !finding.Drift()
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

// MarkDrifted has Repairs treat a row that is Ahead as one to repair.
func (x *Expectation) MarkDrifted(key Key) {
	if e, expected := x.entries[key]; expected {
		e.sound = false
		x.entries[key] = e
	}
}

// Repairs reports whether event is the one that a drifted row should equal. It
// says so once for each row.
func (x *Expectation) Repairs(event Fingerprint) bool {
	event.Omitted = 0 // The digest covers it.
	e, expected := x.entries[event.Key]
	if !expected || e.sound || e.fingerprint(event.Key) != event {
		return false
	}
	e.sound = true
	x.entries[event.Key] = e
	return true
}

// TimeToBeat returns the time that the row must be later than when event repairs it. It reports
// false if the event's own time is late enough.
func (x *Expectation) TimeToBeat(event Fingerprint) (time int64, ok bool) {
	time, ok = x.timeToBeat[event.Key]
	return time, ok && time > event.Time
}
