package audit

import (
	"slices"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// maxLetters is how many of a record's last dead letters may explain its row.
const maxLetters = 8

// entry is the snapshot that a row should equal. There is one for every record, so all that
// only some records have is in maps of its own.
type entry struct {
	version int64
	digest  uint64
	time    int64

	// expected is false of a record that has only events which the copy need not hold.
	expected bool
	// postdated says that time is not the event's own, and superseded that the event is a letter
	// which lost to a row. Such a letter wins no tie.
	postdated, superseded bool
	// mayFall says that an event is on its way which replaces the row with a lower version, or
	// with its version and an earlier time.
	mayFall bool

	state rowState
	// drift indexes Findings while the state is drifted.
	drift uint8
}

type rowState uint8

const (
	unseen rowState = iota
	sound
	drifted
	repairing
	repaired
)

// Expectation is what a shard of a copy should hold: what the consumer's Rule makes of its events.
// Add them in partition order, Compare each stored row, and ask what is Missing.
type Expectation struct {
	rule  Rule
	scope Scope
	shard *Shard
	// capacity is how many records it keeps before it narrows the shard.
	capacity int

	entries map[Key]entry
	omitted map[Key]dimension.ColumnSet
	// highest has the version of each record that a lower one has replaced.
	highest map[Key]int64
	// pending has the highest version among the events that are on their way to replace a row.
	pending map[Key]int64
	// losers has each record's last event, if that is not the one expected.
	losers map[Key]loser
	// letters may be in the table, if only a view refused them.
	letters     map[Key][]Fingerprint
	corrections map[Key][]ledger.Entry
}

// NewExpectation returns that of an empty shard. It narrows the shard to keep about capacity records.
func NewExpectation(rule Rule, scope Scope, shard *Shard, capacity int) *Expectation {
	x := &Expectation{rule: rule, scope: scope, shard: shard, capacity: capacity, entries: map[Key]entry{}}
	x.Reset(nil)
	return x
}

// Reset begins again, for the shard as it is now. corrections are the ledger's.
func (x *Expectation) Reset(corrections []ledger.Entry) {
	clear(x.entries) // Its memory serves the next shard.
	x.omitted = map[Key]dimension.ColumnSet{}
	x.highest = map[Key]int64{}
	x.pending = map[Key]int64{}
	x.losers = map[Key]loser{}
	x.letters = map[Key][]Fingerprint{}
	x.corrections = map[Key][]ledger.Entry{}
	for _, correction := range corrections {
		key := Key(correction.Record)
		x.corrections[key] = append(x.corrections[key], correction)
	}
}

// size counts what the other maps hold as so many entries.
func (x *Expectation) size() int {
	return len(x.entries) + len(x.omitted) + len(x.highest) + len(x.pending) + 3*len(x.losers) + maxLetters*len(x.letters)
}

// Add takes in an event, and reports whether it changes what its row should hold.
func (x *Expectation) Add(e Event) (changes bool) {
	for x.size() > x.capacity {
		x.shard.narrow()
		trim(x.entries, x.shard)
		trim(x.omitted, x.shard)
		trim(x.highest, x.shard)
		trim(x.pending, x.shard)
		trim(x.losers, x.shard)
		trim(x.letters, x.shard)
	}
	if !e.HasRow || e.Decision.Overruled || !x.shard.Has(e.Snapshot.Key) {
		return false
	}
	switch {
	case !e.Offered():
		x.addLetter(e)
	case e.Finding(x.scope) == Pending:
		x.addPending(e)
	default:
		return x.fold(e)
	}
	return false
}

func (x *Expectation) fingerprint(key Key, e entry) Fingerprint {
	return Fingerprint{Key: key, Version: e.version, Digest: e.digest, Time: e.time, Omitted: x.omitted[key]}
}

// succeed is the Rule for e and the event that is expected so far.
func (x *Expectation) succeed(before entry, e Event) (at int64, wins bool) {
	offered := e.Snapshot
	superseded := e.Decision.Resolution == event.Superseded
	switch {
	case !before.expected:
		return offered.Time, true
	case superseded && offered.Version <= before.version:
		return 0, false
	case before.superseded && offered.Version == before.version:
		return offered.Time, true
	}
	return x.rule.succeed(Fingerprint{Version: before.version, Time: before.time}, offered, e.OwnTime)
}

func (x *Expectation) fold(e Event) (changes bool) {
	key := e.Snapshot.Key
	before := x.entries[key]
	at, wins := x.succeed(before, e)
	x.noteOrder(before, e, wins)
	if !wins {
		return false
	}

	after := before
	after.version = e.Snapshot.Version
	after.digest = e.Snapshot.Digest
	after.time = at
	after.expected = true
	after.postdated = at != e.Snapshot.Time
	after.superseded = e.Decision.Resolution == event.Superseded
	x.entries[key] = after
	if e.Snapshot.Omitted == 0 {
		delete(x.omitted, key)
	} else {
		x.omitted[key] = e.Snapshot.Omitted
	}
	return !before.expected || before.version != after.version || before.digest != after.digest
}

// noteOrder keeps what tells that a record's versions do not rise with its events.
func (x *Expectation) noteOrder(before entry, e Event, wins bool) {
	key := e.Snapshot.Key
	version := e.Snapshot.Version
	highest, lowered := x.highest[key]
	switch {
	case !wins:
	case lowered && version >= highest:
		delete(x.highest, key)
		lowered = false
	case !lowered && before.expected && version < before.version:
		x.highest[key] = before.version
		lowered = true
	}

	same := version == before.version && e.Snapshot.Digest == before.digest
	if lowered || !wins && !same {
		x.losers[key] = loser{snapshot: e.Snapshot, origin: e.Origin}
	} else {
		delete(x.losers, key)
	}

	// A correction stands for the row only until the producer goes back behind it.
	if corrections, corrected := x.corrections[key]; corrected {
		x.corrections[key] = slices.DeleteFunc(corrections, func(c ledger.Entry) bool {
			return c.Origin.Topic == e.Origin.Topic && e.follows(c.Origin) && version < c.Version
		})
	}
}

// addPending notes an event that the consumer may store at any moment.
func (x *Expectation) addPending(e Event) {
	key := e.Snapshot.Key
	before := x.entries[key]
	at, wins := x.succeed(before, e)
	if !wins {
		return
	}
	falls := e.Snapshot.Version < before.version || e.Snapshot.Version == before.version && at < before.time
	if before.expected && falls {
		before.mayFall = true
	} else if highest, rising := x.pending[key]; !rising || e.Snapshot.Version > highest {
		x.pending[key] = e.Snapshot.Version
	}
	x.entries[key] = before
	delete(x.losers, key)
}

func (x *Expectation) addLetter(e Event) {
	key := e.Snapshot.Key
	x.letters[key] = append(x.letters[key], e.Snapshot)
	if len(x.letters[key]) > maxLetters {
		x.letters[key] = x.letters[key][1:]
	}
	if _, recorded := x.corrections[key]; !recorded && e.Decision.Resolution == event.Corrected {
		// Format 1 did not record a correction's version.
		x.corrections[key] = []ledger.Entry{ledger.Correct(e.Origin, key, anyVersion)}
	}
}

// AddLate takes in an event that has come while rows are compared.
func (x *Expectation) AddLate(e Event) {
	key := e.Snapshot.Key
	// A row that there is no room for is only called Expired.
	if _, known := x.entries[key]; e.Offered() && x.shard.Has(key) && (known || x.size() <= x.capacity) {
		x.addPending(e)
	}
}

// Follow takes in, while rows are repaired, an event that the copy was not yet expected to hold. It
// reports whether the event must be written too, since a repair may be inserted after it.
func (x *Expectation) Follow(e Event) bool {
	before := x.entries[e.Snapshot.Key]
	if !e.Offered() || before.state < drifted {
		return false
	}
	_, wins := x.succeed(before, e)
	if wins {
		x.fold(e)
	}
	return wins
}
