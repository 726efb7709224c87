package audit

import (
	"math"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// stepBytes is about what a step takes, apart from its texts.
const stepBytes = 500

// Trail follows one record through an Expectation, and keeps what that makes of each event. Add the
// events in partition order, Compare the row, Recall them if it IsSuspect, and then Explain.
type Trail struct {
	key      Key
	expected *Expectation
	// room is how many more bytes the steps may take before the oldest are dropped.
	room    int
	steps   []*trailStep
	dropped int64
	// applied has the last of the steps that were stored with each MessageId.
	applied map[string]*trailStep

	// winner is the step that the row should hold, and latest the last that is stored or about to be.
	winner, latest snapshot

	finding   Finding
	corrected bool
}

type trailStep struct {
	Step
	fingerprint Fingerprint
	hasRow      bool
}

// snapshot is a step with its content, which is too large to keep for each. The zero value is none.
type snapshot struct {
	*trailStep
	fields []Field
}

// NewTrail returns the Trail of a record, which keeps about maxBytes of its last events. corrections are the ledger's.
func NewTrail(rule Rule, key Key, corrections []ledger.Entry, maxBytes int) *Trail {
	expected := NewExpectation(rule, ConsumedEvents, &Shard{}, math.MaxInt)
	expected.Reset(corrections)
	return &Trail{key: key, expected: expected, room: maxBytes, applied: map[string]*trailStep{}}
}

// Add takes an event with its fields, and a step that has what its message says.
func (t *Trail) Add(e Event, fields []Field, step Step) {
	next := &trailStep{Step: step, fingerprint: e.Snapshot, hasRow: e.HasRow}
	_, wins := t.expected.succeed(t.expected.entries[t.key], e)
	changes := t.expected.Add(e)
	repeats := !changes && t.applied[step.MessageID] != nil
	next.Fate = fateOf(e, wins, repeats)
	next.Letter = letterStateOf(e)
	if e.HasRow {
		next.Changes = Diff(t.latest.fields, fields)
		next.First = t.latest.trailStep == nil
	}

	switch {
	case next.Fate == FateStale:
		next.LostTo = t.winner.Version
	case next.Fate == FatePending && e.Offered() && wins:
		t.latest = snapshot{next, fields}
	case next.Fate == FateReplaced, changes:
		t.winner = snapshot{next, fields}
		t.latest = t.winner
		if step.MessageID != "" {
			t.applied[step.MessageID] = next
		}
	}
	t.keep(next)
}

// fateOf calls each winner replaced, since only the row can tell which is stored.
func fateOf(e Event, wins, repeats bool) Fate {
	finding := e.Finding(ConsumedEvents)
	switch {
	case finding == Overruled:
		return FateOverruled
	case e.Decision.Resolution == event.Discarded:
		return FateDiscarded
	case finding == Pending && e.Decision.Skips():
		return FateSkipped
	case finding == Pending:
		return FatePending
	case finding != "":
		return FateDeadLetter
	case !e.HasRow:
		return FateTombstone
	case repeats:
		return FateDuplicate
	case wins:
		return FateReplaced
	default:
		return FateStale
	}
}

func letterStateOf(e Event) LetterState {
	switch {
	case e.Finding(ConsumedEvents) == LetterMissing:
		return LetterLacking
	case e.Decision.Unresolved && !e.Decision.Resolved():
		return LetterUnresolved
	default:
		return LetterState(e.Decision.Resolution)
	}
}

func (t *Trail) keep(step *trailStep) {
	t.steps = append(t.steps, step)
	t.room -= step.size()
	for t.room < 0 && len(t.steps) > 1 {
		oldest := t.steps[0]
		if t.applied[oldest.MessageID] == oldest {
			delete(t.applied, oldest.MessageID)
		}
		t.steps[0] = nil
		t.steps = t.steps[1:]
		t.room += oldest.size()
		t.dropped++
	}
}

func (s *trailStep) size() int {
	const changeBytes = 48
	size := stepBytes + len(s.Key) + len(s.MessageID)
	if s.Defect != nil {
		size += len(s.Defect.Reason)
	}
	for _, change := range s.Changes {
		size += changeBytes + len(change.From) + len(change.To)
	}
	return size
}

// Compare takes the stored row, or nil if there is none.
func (t *Trail) Compare(row Row) {
	if row == nil {
		for range t.expected.EndRows() {
			t.finding = Missing
		}
		return
	}
	t.finding = t.expected.Compare(t.key, row)
	holder := t.holder(row)
	if holder == nil {
		stored := row(0)
		t.corrected = t.finding == "" && slices.ContainsFunc(t.expected.corrections[t.key], stored.isOf)
		return
	}
	holder.InRow = true
	if slices.Contains([]Fate{FateReplaced, FateStale, FateDuplicate, FatePending}, holder.Fate) {
		holder.Fate = FateStored
		holder.LostTo = ""
	}
}

// holder returns the step that the row is of, or nil. Of several that are alike, that is the winner or else the first.
func (t *Trail) holder(row Row) *trailStep {
	holds := func(s *trailStep) bool {
		return s != nil && s.hasRow && row(s.fingerprint.Omitted).SameContent(s.fingerprint)
	}
	if holds(t.winner.trailStep) {
		return t.winner.trailStep
	}
	if i := slices.IndexFunc(t.steps, holds); i >= 0 {
		return t.steps[i]
	}
	return nil
}

// IsSuspect reports whether the events must be read again, with Recall, to tell whether the record is Blocked.
func (t *Trail) IsSuspect() bool { return t.expected.HasSuspects() }

// Recall is that of an Expectation.
func (t *Trail) Recall(e Event) { t.expected.Recall(e) }

// Explain returns what the events say. stored gives the row's fields, and is nil if there is no row.
func (t *Trail) Explain(stored FieldsOf) Explanation {
	explanation := Explanation{Finding: t.finding, Corrected: t.corrected, Earlier: t.dropped}
	if t.IsSuspect() {
		explanation.Finding = Blocked
	}
	if winner := t.winner; winner.trailStep != nil && !winner.InRow && t.finding != "" {
		winner.Fate = FateExpected
		if stored != nil {
			explanation.Differences = Diff(stored(winner.fingerprint.Omitted), winner.fields)
		}
	}
	for _, step := range t.steps {
		explanation.Events = append(explanation.Events, step.Step)
	}
	return explanation
}
