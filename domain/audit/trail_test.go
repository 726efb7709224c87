package audit_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// explain gives the events their offsets, and a MessageId for each content.
func explain(rule audit.Rule, all events, row audit.Fingerprint, maxBytes int) audit.Explanation {
	trail := audit.NewTrail(rule, key, nil, maxBytes)
	for i := range all {
		all[i].Origin.Offset = int64(i)
		content := audit.ValueOf(all[i].Snapshot.Digest)
		trail.Add(all[i], []audit.Field{{Name: "Name", Value: content}}, audit.Step{Origin: all[i].Origin, MessageID: string(content)})
	}
	trail.Compare(stored(row))
	for _, e := range all {
		trail.Recall(e)
	}
	return trail.Explain(nil)
}

func TestATrailGivesEachEventItsFateAndTheRowTheFindingOfAVerify(t *testing.T) {
	v1, v2, v3 := sent(1, 10, 1), sent(2, 20, 2), sent(3, 30, 3)
	overruled, skipped := v3, pending(v3)
	overruled.Decision.Overruled = true
	skipped.Decision.Skipped = true
	replica := audit.ReplicaRule()
	for _, c := range []struct {
		rule   audit.Rule
		events events
		row    audit.Event
		fates  string
	}{
		{replica, events{v1, v3, v1, v2}, v3, "replaced stored duplicate stale"},
		{replica, events{v1, pending(v2)}, v1, "stored not-consumed"},
		{replica, events{v1, pending(v2)}, v2, "replaced stored"},
		{replica, events{v1, v2}, v1, "stored expected"},
		{replica, events{v1}, sent(1, 10, 9), "expected"},
		{replica, events{overruled, v1}, v1, "overruled stored"},
		{replica, events{v1, skipped}, v1, "stored skipped"},
		{replica, events{v1, letter(v2, ""), letter(v3, event.Discarded)}, v1, "stored dead-letter discarded"},
		{replica, events{letter(v1, event.Superseded), letter(v2, event.Replayed)}, v2, "dead-letter stored"},
		{replica, events{v1, {Consumed: true}}, v1, "stored tombstone"},
		{byStamp, events{v2, v2}, v2, "stored duplicate"},
		{byStamp, events{v2, untimed(sent(1, 30, 1))}, v2, "stored stale"},
		{byStamp, events{v2, sent(1, 30, 1)}, sent(1, 30, 1), "replaced stored"},
	} {
		explanation := explain(c.rule, c.events, c.row.Snapshot, math.MaxInt)
		var fates []string
		for _, step := range explanation.Events {
			fates = append(fates, string(step.Fate))
		}
		if got := strings.Join(fates, " "); got != c.fates {
			t.Errorf("the fates are %q, want %q", got, c.fates)
		}
		if want := judge(c.rule, c.events, c.row.Snapshot); explanation.Finding != want {
			t.Errorf("%s: the finding is %q, and that of a verify %q", c.fates, explanation.Finding, want)
		}
	}
}

func TestATrailDropsItsOldestStepsAndStillJudgesByThem(t *testing.T) {
	poisoned := sent(1000, 0, 1000)
	all := events{poisoned}
	for version := range int64(100) {
		all = append(all, sent(version, 0, uint64(version)))
	}
	explanation := explain(audit.ReplicaRule(), all, poisoned.Snapshot, 6000)
	kept := explanation.Events
	if len(kept) > 12 || int(explanation.Earlier)+len(kept) != 101 || kept[len(kept)-1].Origin.Offset != 100 || explanation.Finding != audit.Blocked {
		t.Errorf("it kept %d steps and dropped %d, and the finding is %q", len(kept), explanation.Earlier, explanation.Finding)
	}
}

func TestEveryValueIsJSON(t *testing.T) {
	for _, c := range []struct {
		value any
		want  audit.Value
	}{
		{"<a & b>\x1b", `"<a & b>\u001b"`},
		{(*string)(nil), `null`},
		{[]any{1.5, math.NaN()}, `[1.5,"NaN"]`},
		{map[any]any{int64(2): []any{}, int64(1): nil}, `{"1":null,"2":[]}`},
	} {
		if got := audit.ValueOf(c.value); got != c.want {
			t.Errorf("ValueOf(%v) is %s, want %s", c.value, got, c.want)
		}
	}
}

func TestTheFirstRowsChangesAreItsValues(t *testing.T) {
	got := audit.Diff(nil, []audit.Field{{Name: "Name", Value: `"Omsk"`}, {Name: "RegionId", Value: "null"}, {Name: "Label"}})
	if want := []audit.Change{{Field: "Name", To: `"Omsk"`}}; !slices.Equal(got, want) {
		t.Errorf("the changes are %v, want %v", got, want)
	}
}
