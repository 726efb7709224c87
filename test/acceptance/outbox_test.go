package acceptance

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func enqueueSQL(project, version int, payload string) string {
	return fmt.Sprintf(`INSERT INTO pinsync_outbox (message_id, aggregate_id, version, occurred_at, aggregate_type, payload)
		VALUES (md5(random()::text)::uuid, '%s', %d, now(), 'Project', '%s')`, guid(project), version, payload)
}

func (s *site) enqueue(project, version int, payload string) {
	s.Helper()
	s.exec("%s", enqueueSQL(project, version, payload))
}

// firstDeliveries returns "project:version" for each MessageId, as they first came.
func (s *site) firstDeliveries() (events []string) {
	seen := map[string]bool{}
	for _, r := range s.read(projects) {
		if id := header(r, "MessageId"); !seen[id] {
			seen[id] = true
			events = append(events, strings.TrimLeft(string(r.Key[24:]), "0")+":"+header(r, "Version"))
		}
	}
	return events
}

func TestRefusedProjectEventHoldsBackItsOwnProjectOnly(t *testing.T) {
	s := newSite(t, layout{noClickHouse: true, configs: map[string]map[string]*string{projects: {"max.message.bytes": new("2000")}}})
	var noise strings.Builder
	for range 500 {
		noise.WriteString(rand.Text())
	}
	s.enqueue(1, 1, `{"Name":"`+noise.String()+`"}`)
	s.enqueue(1, 2, "{}")
	s.enqueue(2, 1, "{}")
	s.enqueue(1, 3, "{}")
	in := s.start("outbox")
	s.start("outbox")
	s.awaitRows("SELECT version FROM pinsync_outbox WHERE failures > 3", "1")
	s.enqueue(2, 2, "{}")
	in.awaitMetric(3, "pinsync_outbox_backlog_events")
	s.awaitRows("SELECT count(*) FROM pinsync_outbox", "3")

	equal(t, "deliveries", s.firstDeliveries(), []string{"2:1", "2:2"})
	equal(t, "failing", in.metric("pinsync_outbox_failing_events"), 1)
	in.awaitAbove(0, "pinsync_outbox_age_seconds")
	outbox := s.status().Outbox
	equal(t, "waiting and failing", []int{outbox.Backlog, outbox.Failing}, []int{3, 1})
	s.contains(outbox.Reason, guid(1), "too large")

	s.configureTopic(projects, "max.message.bytes", "1000000")
	s.published()
	equal(t, "deliveries", s.firstDeliveries(), []string{"2:1", "2:2", "1:1", "1:2", "1:3"})
	in.awaitMetric(0, "pinsync_outbox_age_seconds")
}

func TestOutboxRowThatCommitsAfterALaterOneIsStillPublished(t *testing.T) {
	s := handbookSite(t)
	s.start("outbox")
	early := s.begin(enqueueSQL(1, 1, "{}"))
	s.enqueue(2, 1, "{}")
	s.published()
	must(t, early.Commit(t.Context()))

	s.published()
	equal(t, "deliveries", s.firstDeliveries(), []string{"2:1", "1:1"})
}

func TestResendKeepsItsMessageID(t *testing.T) {
	s := handbookSite(t)
	mend := s.trigger("DELETE ON pinsync_outbox", "RAISE 'the acknowledgement is lost'")
	s.enqueue(1, 1, "{}")
	s.start("outbox").awaitRetries()
	mend()

	if deliveries := len(s.published()); deliveries < 2 {
		t.Errorf("%d deliveries, want resends", deliveries)
	}
	equal(t, "first deliveries", s.firstDeliveries(), []string{"1:1"})
}

// wantVersionsInOrder checks that each project was published in every
// version from first to its stored one.
func (s *site) wantVersionsInOrder(first int) {
	s.Helper()
	got := map[string][]int{}
	for _, e := range s.published() {
		if !slices.Contains(got[e.ID], e.Version) {
			got[e.ID] = append(got[e.ID], e.Version)
		}
	}
	want := map[string][]int{}
	for line := range strings.Lines(s.query(fmt.Sprintf("SELECT id::text || ' ' || generate_series(%d, version) FROM projects", first))) {
		var id string
		var version int
		_, err := fmt.Sscan(line, &id, &version)
		must(s.T, err)
		want[id] = append(want[id], version)
	}
	equal(s.T, "versions published", got, want)
}
