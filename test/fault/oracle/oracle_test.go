package oracle

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

func TestRemovalExcusesOnlyWhatWasNotStored(t *testing.T) {
	var record Record
	for offset, e := range []struct {
		key     string
		version int
	}{{"1", 1}, {"1", 3}, {"1", 2}, {"1", 5}, {"2", 1}} {
		record.Add(&kgo.Record{Topic: Cities, Offset: int64(offset), Key: []byte(e.key), Value: fmt.Appendf(nil, `{"Name":"A","ReplicaVersion":%d}`, e.version)})
	}
	record.Remove(Offsets{{Topic: Cities}: 2}, Cities)
	record.Remove(Offsets{}, Cities) // a topic that is then created again excuses no more

	for name, c := range map[string]struct {
		rows                    []string
		differences, violations int
	}{
		"the truth":             {[]string{"1|A|false|5", "2|A|false|1"}, 0, 0},
		"what was stored":       {[]string{"1|A|false|3"}, 2, 0},
		"less than was stored":  {[]string{"1|A|false|1"}, 2, 1},
		"an unread stale event": {[]string{"1|A|false|2"}, 2, 1},
		"no row":                {nil, 2, 1},
		"a row without events":  {[]string{"1|A|false|5", "2|A|false|1", "3|A|false|1"}, 1, 1},
	} {
		j := newJudge(Scene{}, record.events)
		j.compare("rule", Cities, c.rows)
		if j.Differences["handbook"] != c.differences || j.Violations["rule"] != c.violations {
			t.Errorf("%s: got %+v, want %d differences and %d violations", name, j.Verdict, c.differences, c.violations)
		}
	}
}

func TestAnAuditMustNameTheCause(t *testing.T) {
	for name, c := range map[string]struct {
		audit               Audit
		differences, unread int
		misleads            bool
	}{
		"a true copy passes":             {Audit{}, 0, 0, false},
		"a loss fails":                   {Audit{Failed: true, Lost: 5}, 2, 5, false},
		"a loss passes":                  {Audit{Lost: 5}, 2, 5, true},
		"it fails for some other reason": {Audit{Failed: true}, 2, 5, true},
		"more is lost than was unread":   {Audit{Failed: true, Lost: 6}, 2, 5, true},
		"a loss hides a false alarm":     {Audit{Failed: true, Lost: 5, ForOperator: 1}, 2, 5, true},
		"a true copy fails":              {Audit{Failed: true}, 0, 0, true},
	} {
		j := newJudge(Scene{}, nil)
		j.Differences[c.audit.Stream] = c.differences
		if j.CheckAudit(c.audit, c.unread); len(j.Violations) > 0 != c.misleads {
			t.Errorf("%s: got %v", name, j.Examples)
		}
	}
}
