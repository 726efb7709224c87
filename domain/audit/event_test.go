package audit_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

func TestWhatACopyIsExpectedToHold(t *testing.T) {
	type decision = ledger.Decision
	valid := func(consumed bool, d decision) audit.Event {
		return audit.Event{Snapshot: snapshot(1, 0, 1), HasRow: true, Consumed: consumed, Decision: d}
	}
	for name, c := range map[string]struct {
		event    audit.Event
		scope    audit.Scope
		finding  audit.Finding
		expected bool
	}{
		"a consumed event":                {event: valid(true, decision{}), expected: true},
		"a tombstone":                     {event: audit.Event{Consumed: true}},
		"one that waits":                  {event: valid(false, decision{}), finding: audit.Pending},
		"one that waits, in a rebuild":    {event: valid(false, decision{}), scope: audit.AllEvents, expected: true},
		"an unresolved letter":            {event: valid(true, decision{Unresolved: true}), finding: audit.DeadLettered},
		"a replayed one":                  {event: valid(true, decision{Resolution: event.Replayed}), expected: true},
		"one replayed during the audit":   {event: valid(true, decision{Unresolved: true, Resolution: event.Replayed}), expected: true},
		"a discarded one":                 {event: valid(true, decision{Resolution: event.Discarded}), finding: audit.DeadLettered},
		"a corrected one":                 {event: valid(true, decision{Resolution: event.Corrected}), finding: audit.DeadLettered},
		"an overruled event":              {event: valid(true, decision{Overruled: true}), finding: audit.Overruled},
		"a defect with a letter":          {event: audit.Event{Defective: true, Consumed: true, Decision: decision{Unresolved: true}}, finding: audit.DeadLettered},
		"a defect with none":              {event: audit.Event{Defective: true, Consumed: true}, finding: audit.LetterMissing},
		"a replayed one that fails again": {event: audit.Event{Defective: true, Consumed: true, Decision: decision{Resolution: event.Replayed}}, finding: audit.LetterMissing},
		"a defect to come, in a rebuild":  {event: audit.Event{Defective: true}, scope: audit.AllEvents, finding: audit.DeadLettered},
	} {
		x := audit.NewExpectation(audit.ReplicaRule(), c.scope, audit.FirstShard(rand.Uint64), 100)
		x.Add(c.event)
		finding := c.event.Finding(c.scope)
		if expected := len(slices.Collect(x.EndRows())) > 0; finding != c.finding || expected != c.expected {
			t.Errorf("%s: got %q, and its row is expected: %t", name, finding, expected)
		}
	}
}

func TestACopyIsCompleteWithNoLetterAndOnlyHarmlessFindings(t *testing.T) {
	for _, finding := range audit.Findings() {
		var report audit.Report
		for range audit.MaxExamples + 1 {
			report.Note(finding, func() string { return "city 7" })
		}
		harmless := slices.Contains([]audit.Finding{audit.Pending, audit.DeadLettered, audit.Unresolved, audit.Expired, audit.Overruled}, finding)
		found := report.Findings[finding]
		if report.Complete() != harmless || (report.Drift() > 0) != finding.Drift() || found.Count != 21 || len(found.Examples) != 20 {
			t.Errorf("%s: complete is %t with %+v", finding, report.Complete(), report)
		}
	}
	if (audit.Report{UnresolvedLetters: 1}).Complete() {
		t.Error("a copy with an unresolved letter is complete")
	}
}
