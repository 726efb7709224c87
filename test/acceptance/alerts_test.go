package acceptance

import (
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

var liveAlerts = flag.Bool("alerts.live", false, "run a real Prometheus through the alerts' scenes, which takes about 12 minutes")

const (
	// soon allows for a scrape, an evaluation, and the retry or the audit that follows a cure.
	soon = 4 * time.Minute
	// lagLimit is the handbook's, and an alert may be late by so much.
	lagLimit, late = 5 * time.Minute, 2 * time.Minute
)

var (
	ofHandbook  = []string{"STREAM", "handbook"}
	ofDeveloper = []string{"STREAM", "developer"}
)

// The scenes share one Prometheus, so each also shows that the others' alerts stay apart from its own.
func TestAlertsFireAndTheRunbookClearsThem(t *testing.T) {
	if !*liveAlerts {
		t.Skip("run it with `make test-alerts`")
	}
	p := startPrometheus(t)
	for name, play := range map[string]func(*testing.T, prometheus){
		"blocked rename": blockedRename, "stuck event": stuckEvent, "bootstrap and resync": bootstrapAndResync,
		"ClickHouse outage": clickHouseOutage, "PostgreSQL outage": postgresOutage, "stuck outbox": stuckOutbox,
		"dead letters": deadLetters, "drift": drift, "losses": losses, "version conflict": versionConflict,
		"foreign consumer": foreignConsumer, "no instance": noInstance, "absent stream": absentStream,
	} {
		t.Run(name, func(t *testing.T) { play(t, p) })
	}
}

func twoCityPartitions() layout {
	return layout{noClickHouse: true, partitions: map[string]int32{cities: 2}}
}

func blockedRename(t *testing.T, p prometheus) {
	s := p.scene(t, twoCityPartitions())
	s.addProjects(1, 1, 7, "Old")
	s.produce(city(7, "Old", 1))
	pods := []*instance{s.pod(), s.pod()}
	s.awaitMembers(cities, 2)
	s.awaitReconciled()

	s.begin("SELECT FROM projects FOR UPDATE")
	s.produce(city(7, "New", 2))
	blocked := time.Now()
	for id := 100; time.Since(blocked) < lagLimit-10*time.Second; id++ {
		s.produce(inPartition(1, city(id, "Trickles", 1)))
		s.keepAlerts(2 * time.Second)
	}
	s.produce(inPartition(1, city(8, "Trickles", 1)))
	s.awaitAlerts(lagLimit+late-time.Since(blocked), "HandbookLag city")
	t.Logf("it fired %s after the rename", time.Since(blocked).Round(time.Second))

	s.contains(s.follow(step{heading: "PinsyncHandbookLag"}), s.topic(cities))
	pid := regexp.MustCompile(`blocked by pid (\d+)`).FindStringSubmatch(pods[0].log() + pods[1].log())[1]
	s.contains(s.follow(step{heading: "PinsyncHandbookLag", block: 1, words: []string{"PID", pid}}), "FOR UPDATE")
	s.awaitAlerts(soon)
	s.wantRows("SELECT city_name FROM projects", "New")
}

func stuckEvent(t *testing.T, p prometheus) {
	s := p.scene(t, twoCityPartitions())
	mend := s.trigger("INSERT ON handbook_cities", "IF NEW.id = 3 THEN RAISE 'no' USING ERRCODE = '58030'; END IF")
	in := s.pod()
	events := series(5, func(i int) *kgo.Record { return city(i, "N", 1) })
	for _, e := range events {
		e.Timestamp = time.Now().Add(55 * time.Minute)
	}
	s.produce(events...)
	s.awaitAlerts(lagLimit+late, "HandbookLag city")

	id := regexp.MustCompile("`pinsync skip handbook (.*?)`").FindStringSubmatch(in.log())[1]
	s.follow(step{heading: "A stuck event", words: append([]string{"ID", id}, ofHandbook...)})
	s.awaitAlerts(soon, "DeadLetters handbook")
	mend()
	s.contains(s.follow(step{heading: "PinsyncDeadLetters", words: ofHandbook}), "SKIPPED")
	s.awaitAlerts(soon)
	s.wantRows(countCities, "5")
}

// A trigger makes the bootstrap last longer than any rule would wait. Its events have one timestamp.
func bootstrapAndResync(t *testing.T, p prometheus) {
	const records = 6000
	s := p.scene(t, layout{partitions: map[string]int32{cities: 4}})
	s.set("PINSYNC_HANDBOOK_BATCH_SIZE=50")
	s.trigger("INSERT ON handbook_cities", "PERFORM pg_sleep(0.1)")
	sendAll := func(at time.Time) {
		all := series(records, func(i int) *kgo.Record {
			return inPartition(i%4, city(i, "N", 1, "MessageId", fmt.Sprint(i, at.Unix())))
		})
		all = append(all, region("Akmola", "2026-01-01T00:00:00Z"))
		all = append(all, series(records, func(i int) *kgo.Record { return developer(i, "N", 1) })...)
		for _, r := range all {
			r.Timestamp = at
		}
		s.produce(all...)
	}
	sendAll(time.Now().Add(-24 * time.Hour))
	in := s.pod()
	s.within(12*time.Minute, "the bootstrap's end", func() bool { return in.metric(completeCopy) == 2 })
	equal(t, "minutes of lag", s.holds("count_over_time((chessboard_handbook_sync_lag_seconds > 300)[1h:1m]) >= 4"), true)

	sendAll(time.Now())
	in.awaitMetric(records+1, "pinsync_events_total", `stream="handbook"`, `outcome="stale"`)
	s.awaitCommitted(developers)
	for _, stream := range []string{"handbook", "developer"} {
		s.run(0, "rebuild", stream) // which has it audited
	}
	s.keepAlerts(2 * time.Minute)
	equal(t, "complete copies", in.metric(completeCopy), 2)
}

func clickHouseOutage(t *testing.T, p prometheus) {
	s := p.scene(t, layout{})
	declared := []string{"project", "building", "layout_group", "layout", "property_object"}
	s.declare(declared...)
	for _, name := range declared {
		s.createPriced(name, "")
	}
	s.run(0, "migrate")
	link := s.behindLink(clickHouseDSN)
	s.pod().awaitReady()
	s.pod().awaitReady()

	link.Cut()
	waiting := developer(1, "N", 1)
	waiting.Timestamp = time.Now().Add(-11 * time.Minute) // so that the limit is 4 minutes away
	s.produce(waiting)
	s.awaitAlerts(soon, "DependencyDown ClickHouse")
	s.awaitAlerts(soon, "DependencyDown ClickHouse", "DimensionLag developer")
	s.contains(s.follow(step{heading: "PinsyncDependencyDown", exits: []int{2}}), "connection refused")
	s.follow(step{heading: "PinsyncDimensionLag", exits: []int{2}})

	s.heal(link)
	s.awaitAlerts(soon)
	s.wantDimension(countDevelopers, "1")
}

func postgresOutage(t *testing.T, p prometheus) {
	s := p.scene(t, layout{noClickHouse: true})
	link := s.behindLink(postgresDSN)
	s.pod().awaitReady()

	link.Cut()
	cut := time.Now()
	s.produce(city(1, "N", 1), region("Akmola", "2026-01-01T00:00:00Z"))
	s.awaitAlerts(soon, "DependencyDown PostgreSQL")
	s.keepAlerts(lagLimit + time.Minute - time.Since(cut))

	s.heal(link)
	s.awaitAlerts(soon)
	s.keepAlerts(time.Minute)
	s.wantRows(countCities, "1")
}

func stuckOutbox(t *testing.T, p prometheus) {
	s := p.scene(t, layout{noClickHouse: true, configs: map[string]map[string]*string{projects: {"max.message.bytes": new("2000")}}})
	s.pod()
	var noise strings.Builder
	for range 500 {
		noise.WriteString(rand.Text())
	}
	s.enqueue(1, 1, `{"Name":"`+noise.String()+`"}`)
	s.enqueue(1, 2, "{}")
	s.awaitAlerts(lagLimit+soon, "OutboxStuck")

	s.contains(s.follow(step{heading: "PinsyncOutboxStuck"}), "too large")
	seq := s.query("SELECT min(seq) FROM pinsync_outbox")
	s.contains(s.follow(step{heading: "PinsyncOutboxStuck", block: 1, words: []string{"SEQ", seq}}), seq+"|"+guid(1))
	s.awaitAlerts(soon)
	equal(t, "published", len(s.published()), 1)
}

func deadLetters(t *testing.T, p prometheus) {
	s := p.scene(t, layout{})
	first := s.pod()
	s.produce(city(1, " ", 1), record(developers, guid(1), "{"))
	s.awaitAlerts(soon, "DeadLetters developer", "DeadLetters handbook")
	first.stop()
	s.keepAlerts(time.Minute)
	s.pod()
	s.keepAlerts(time.Minute)

	editor := s.file("#!/bin/sh\n" + `sed -i.old 's/"Name":" "/"Name":"Mended"/' "$1"`)
	must(t, os.Chmod(editor, 0o700))
	s.set("EDITOR=" + editor)
	s.follow(step{heading: "PinsyncDeadLetters", block: 1, words: ofHandbook})
	s.awaitAlerts(soon, "DeadLetters developer")
	s.wantRows(allCities, "1|Mended|1")
	s.follow(step{heading: "PinsyncDeadLetters", block: 2, words: append([]string{"ID", s.topic(developers) + ":0:0"}, ofDeveloper...)})
	s.awaitAlerts(soon)

	s.produce(city(2, "N", 1, "ContractVersion", "2"))
	s.awaitAlerts(soon, "ContractMismatch handbook")
	s.follow(step{heading: "PinsyncContractMismatch", exits: []int{1}})
}

func drift(t *testing.T, p prometheus) {
	s := p.scene(t, layout{noPostgres: true})
	s.produce(namedDevelopers(10)...)
	in := s.pod()
	in.awaitMetric(1, completeCopy)
	s.clickHouse("TRUNCATE TABLE {db}.dim_developer")
	s.within(soon, "a repair", func() bool { return s.holds("pinsync_repaired_rows_total == 10") })
	s.keepAlerts(time.Minute)
	// These two alerts take days to fire.
	s.follow(step{heading: "PinsyncRepairsRecur", words: ofDeveloper})
	s.follow(step{heading: "PinsyncAuditStopped", words: ofDeveloper})

	in.stop()
	s.set("PINSYNC_REPAIR=false")
	s.pod()
	s.clickHouse("TRUNCATE TABLE {db}.dim_developer")
	s.awaitAlerts(soon, "Drift developer")
	s.follow(step{heading: "PinsyncDrift", words: ofDeveloper, exits: []int{1}})
	s.awaitAlerts(soon)
	s.wantDimension(countDevelopers, "10")
}

func losses(t *testing.T, p prometheus) {
	s := p.scene(t, layout{noPostgres: true})
	s.produce(namedDevelopers(10)...)
	in := s.pod()
	in.awaitMetric(1, completeCopy)
	in.stop()
	s.produce(developer(11, "Lost", 1), developer(12, "Kept", 1))
	s.deleteBefore(developers, 0, 11)
	s.pod()
	s.awaitAlerts(soon, "EventsLost developer")
	s.contains(s.follow(step{heading: "PinsyncEventsLost", words: ofDeveloper}), s.topic(developers)+":0:10")
	s.awaitAlerts(soon)

	s.clickHouse("TRUNCATE TABLE {db}.dim_developer")
	s.awaitAlerts(soon, "RowsVanished developer")
	s.follow(step{heading: "PinsyncRowsVanished", words: ofDeveloper})
	s.awaitAlerts(soon)
}

func versionConflict(t *testing.T, p prometheus) {
	s := p.scene(t, layout{noClickHouse: true})
	s.produce(city(7, "Poisoned", 1_000_000), city(7, "Last", 2))
	s.pod()
	s.awaitAlerts(soon, "VersionConflict handbook")
	s.contains(s.follow(step{heading: "PinsyncVersionConflict", words: ofHandbook, exits: []int{1}}), "city 7")
	s.awaitAlerts(soon)
	s.wantRows(allCities, "7|Last|2")
}

func foreignConsumer(t *testing.T, p prometheus) {
	s := p.scene(t, layout{noClickHouse: true})
	stop := s.startOldConsumer(cities, func(*kgo.Record) error { return nil })
	s.produce(city(1, "N", 1))
	s.pod()
	s.awaitAlerts(soon, "StreamWaits handbook")
	s.keepAlerts(soon) // The lag passes its limit meanwhile.

	stop()
	s.follow(step{heading: "PinsyncStreamWaits"})
	s.awaitAlerts(soon)
	s.wantRows(countCities, "1")
}

func noInstance(t *testing.T, p prometheus) {
	s := p.scene(t, layout{})
	s.pod().stop()
	s.produce(city(1, "N", 1))
	s.awaitAlerts(5*time.Minute+late, "Down")
	s.follow(step{heading: "PinsyncDown"})
	s.pod()
	s.awaitAlerts(soon)
}

func absentStream(t *testing.T, p prometheus) {
	s := p.scene(t, layout{})
	s.pod("handbook", "outbox")
	s.pod("developer").stop()
	s.awaitAlerts(5*time.Minute+late, "StreamAbsent developer")
	s.contains(s.follow(step{heading: "PinsyncStreamAbsent"}), "developer:")
	s.pod("developer")
	s.awaitAlerts(soon)
}
