package event

// Outcome is what became of one event.
type Outcome uint8

// The outcomes. The zero value means that none is known yet.
const (
	Applied   Outcome = iota + 1
	Duplicate         // its MessageId was in the inbox
	Stale             // the stored version was not below its own
	Tombstone         // it had no value
	Dead              // it has a Defect
)

// Tally counts events by outcome.
type Tally struct {
	Applied    int
	Duplicate  int
	Stale      int
	Tombstones int
	Dead       int
}

// Add counts one event.
func (t *Tally) Add(o Outcome) {
	switch o {
	case Applied:
		t.Applied++
	case Duplicate:
		t.Duplicate++
	case Stale:
		t.Stale++
	case Tombstone:
		t.Tombstones++
	case Dead:
		t.Dead++
	}
}

// Total counts the events of every outcome.
func (t Tally) Total() int { return t.Applied + t.Duplicate + t.Stale + t.Tombstones + t.Dead }
