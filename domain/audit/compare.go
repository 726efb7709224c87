package audit

import (
	"iter"
	"math"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// anyVersion is that of a correction whose version is not known.
const anyVersion = math.MaxInt64

// Row is a stored row. Its fingerprint depends on what the event that it is held against omits.
type Row func(omitted dimension.ColumnSet) Fingerprint

// FieldsOf gives a stored row's fields, which depend on the same.
type FieldsOf func(omitted dimension.ColumnSet) []Field

// loser is a record's last event, which may have lost to the row.
type loser struct {
	snapshot Fingerprint
	origin   event.Origin
	// suspected says that it has lost, and differs from the row.
	suspected bool
}

// Compare returns the finding for a stored row of the shard, or none.
func (x *Expectation) Compare(key Key, row Row) Finding {
	e, known := x.entries[key]
	stored := row(x.omitted[key])
	finding := x.judge(key, e, stored)
	if finding != "" && x.explains(key, e, stored, row) {
		finding = ""
	}
	if last, lost := x.losers[key]; lost && finding == "" {
		last.suspected = !row(last.snapshot.Omitted).SameContent(last.snapshot)
		x.losers[key] = last
	}
	if known {
		e.state = sound
		x.entries[key] = e
	}
	if finding.Repairable() {
		x.MarkDrifted(key, finding)
	}
	return finding
}

func (x *Expectation) judge(key Key, e entry, stored Fingerprint) Finding {
	highest, lowered := x.highest[key]
	switch {
	case !e.expected:
		return Expired
	case stored.Version > e.version && lowered && stored.Version <= highest:
		return "" // It may be Blocked.
	case stored.Version > e.version:
		return Ahead
	case stored.Version < e.version:
		return Older
	case stored.Digest != e.digest:
		return Different
	case lowered:
		return Outranked
	case stored.Time < e.time && !e.postdated:
		return Older
	default:
		return ""
	}
}

// explains reports whether the row may come from an event that is on its way, a dead letter or a correction.
func (x *Expectation) explains(key Key, e entry, stored Fingerprint, row Row) bool {
	newer := !e.expected || stored.Version > e.version || stored.Version == e.version && stored.Time > e.time
	tied := stored.Version == e.version && stored.Time == e.time && stored.Digest != e.digest
	pending, rising := x.pending[key]
	isLetter := func(letter Fingerprint) bool { return row(letter.Omitted).SameContent(letter) }
	switch {
	case e.mayFall, rising && stored.Version <= pending && (newer || tied && e.time != 0):
		return true
	case newer, tied && e.superseded:
		return slices.ContainsFunc(x.letters[key], isLetter) || slices.ContainsFunc(x.corrections[key], stored.isOf)
	default:
		return false
	}
}

// isOf reports whether a stored row may be that of a correction.
func (f Fingerprint) isOf(correction ledger.Entry) bool {
	return correction.Version == f.Version || correction.Version == anyVersion
}

// EndRows yields the keys that were expected and never compared, which are Missing. It must be read to its end.
func (x *Expectation) EndRows() iter.Seq[Key] {
	return func(yield func(Key) bool) {
		for key, e := range x.entries {
			if e.state == unseen && e.expected {
				x.MarkDrifted(key, Missing)
				if !yield(key) {
					return
				}
			}
		}
	}
}

// Awaited counts the records that have no row, and only events which are on their way.
func (x *Expectation) Awaited() int64 {
	var awaited int64
	for _, e := range x.entries {
		if e.state == unseen && !e.expected {
			awaited++
		}
	}
	return awaited
}

// Sound reports whether the record has a row that needs no repair, or has had it.
func (x *Expectation) Sound(key Key) bool {
	state := x.entries[key].state
	return state == sound || state == repaired
}

// Damaged reports whether the record's row has drifted, and is not repaired.
func (x *Expectation) Damaged(key Key) bool {
	state := x.entries[key].state
	return state == drifted || state == repairing
}

// HasSuspects reports whether the events must be read again, with Recall, to tell which records are Blocked.
func (x *Expectation) HasSuspects() bool {
	for range x.Blocked() {
		return true
	}
	return false
}

// Recall clears a record of suspicion if its last event repeats e, or turns out to come before it.
func (x *Expectation) Recall(e Event) {
	last, lost := x.losers[e.Snapshot.Key]
	if !lost || !e.HasRow || e.Origin == last.origin {
		return
	}
	moved := e.Origin.Partition != last.origin.Partition
	if e.Snapshot.SameContent(last.snapshot) && !e.follows(last.origin) || moved && e.follows(last.origin) {
		delete(x.losers, e.Snapshot.Key)
	}
}

// Blocked yields the records that are still suspected.
func (x *Expectation) Blocked() iter.Seq[Key] {
	return func(yield func(Key) bool) {
		for key, last := range x.losers {
			if last.suspected && !yield(key) {
				return
			}
		}
	}
}

// CanLower reports whether a repair can give a row a lower version.
func (x *Expectation) CanLower() bool { return !x.rule.keepsHighest }

// MarkDrifted has the row repaired, for the reason given.
func (x *Expectation) MarkDrifted(key Key, finding Finding) {
	e := x.entries[key]
	e.state = drifted
	e.drift = uint8(slices.Index(Findings(), finding)) //nolint:gosec // There are a dozen.
	x.entries[key] = e
}

// Repairs reports whether e is the event that a drifted row should hold.
func (x *Expectation) Repairs(e Event) bool {
	expected := x.entries[e.Snapshot.Key]
	return e.Offered() && expected.state == drifted && x.fingerprint(e.Snapshot.Key, expected).SameContent(e.Snapshot)
}

// BeginRepair returns what is wrong with a drifted row, or nothing if its repair has begun before.
func (x *Expectation) BeginRepair(key Key) Finding {
	e := x.entries[key]
	if e.state != drifted {
		return ""
	}
	e.state = repairing
	x.entries[key] = e
	return Findings()[e.drift]
}

// Time returns the Time that a record's row should have.
func (x *Expectation) Time(key Key) int64 { return x.entries[key].time }

// Confirm reports whether a row needs no more repair, once its own is written. A higher version is
// of an event that has come since.
func (x *Expectation) Confirm(key Key, row Row) bool {
	e := x.entries[key]
	stored := row(x.omitted[key])
	if x.judge(key, e, stored).Repairable() && !x.explains(key, e, stored, row) {
		return false
	}
	e.state = repaired
	x.entries[key] = e
	return true
}
