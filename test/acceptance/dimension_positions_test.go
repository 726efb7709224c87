package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

const developerPosition = "SELECT sum(NextOffset) FROM {db}.pinsync_positions FINAL"

func (s *site) awaitDevelopers(statement string, lines ...string) {
	s.Helper()
	s.eventually(fmt.Sprintf("%s to give %q", statement, lines), func() bool { return s.clickHouse(statement) == strings.Join(lines, "\n") })
}

func TestDeveloperTopicRecreatedBeforeAFlushIsReadWhole(t *testing.T) {
	s := developerSite(t)
	link := s.behindLink(clickHouseDSN)
	if s.fetchesCarryTopicID() {
		s.set("PINSYNC_CHECK_EVERY=1h") // so that only the flush can notice
	}
	in := s.start()
	s.consume(developer(1, "Old", 1))

	link.Cut() // holds the flush back until the new topic has passed the old offset
	s.produce(series(9, func(i int) *kgo.Record { return developer(1+i, "Old", 1) })...)
	in.awaitRetries()
	s.recreateDevelopers(series(30, func(i int) *kgo.Record { return developer(100+i, "New", 1) }))
	s.heal(link)

	s.awaitDevelopers(countDevelopers+" WHERE Name = 'New'", "30")
	s.awaitCommitted(developers)
	s.run(0, "verify", "developer")

	// A flush may also come before the client notices, and commit the old topic's offset
	// under the new one's name. That race cannot be staged, so the test makes the commit.
	in.stop()
	s.recreateDevelopers(series(40, func(i int) *kgo.Record { return developer(200+i, "Newest", 1) }))
	s.commit(developers, 30)
	s.start()
	s.awaitCommitted(developers)
	s.wantDimension(countDevelopers+" WHERE Name = 'Newest'", "40")
}

func (s *site) recreateDevelopers(records []*kgo.Record) {
	s.Helper()
	_, err := s.admin.DeleteTopic(s.Context(), s.topic(developers))
	must(s.T, err)
	s.createTopic(developers, 1, nil)
	s.produce(records...)
}

func TestEmptyDimensionBehindInheritedOffsetsCatchesUp(t *testing.T) {
	s := developerSite(t)
	s.produce(developer(1, "A", 1), developer(2, "B", 1))
	s.eventually("the group's coordinator", func() bool {
		_, err := s.admin.FetchOffsets(t.Context(), s.group(developers))
		return err == nil || strings.Contains(err.Error(), "GROUP_ID_NOT_FOUND")
	})
	s.commit(developers, 2)
	s.run(0, "migrate", "--adopt")

	in := s.start()
	in.awaitReady()
	s.awaitDevelopers(developerNames, "A", "B")
	equal(t, "warnings", in.logged("rewinding", "level", "from", "to"), []string{"WARN 2 0"})
}

// backUpClickHouse returns a function that restores the dimension and its positions
// as they are now.
func (s *site) backUpClickHouse() (restore func()) {
	tables := []string{"dim_developer", "pinsync_positions"}
	for _, table := range tables {
		s.clickHouse(fmt.Sprintf("CREATE TABLE {db}.backup_%s AS {db}.%[1]s", table))
		s.clickHouse(fmt.Sprintf("INSERT INTO {db}.backup_%s SELECT * FROM {db}.%[1]s FINAL", table))
	}
	return func() {
		for _, table := range tables {
			s.clickHouse(fmt.Sprintf("ALTER TABLE {db}.%s REPLACE PARTITION tuple() FROM {db}.backup_%[1]s", table))
		}
	}
}

func TestRestoredClickHouseCatchesUpByItself(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		checkEvery, backTo string
		damage             func(s *site, in *instance, restore func()) *instance
	}{
		"under a stopped consumer": {"1h", "1", func(s *site, in *instance, restore func()) *instance {
			in.stop()
			restore()
			return s.start()
		}},
		"under an idle consumer": {"200ms", "1", func(_ *site, in *instance, restore func()) *instance {
			restore()
			return in
		}},
		"under a busy consumer": {"1h", "1", func(s *site, in *instance, restore func()) *instance {
			restore()
			s.produce(developer(2, "Later", 1))
			return in
		}},
		"dropped and migrated again": {"200ms", "0", func(s *site, in *instance, _ func()) *instance {
			s.clickHouse("DROP TABLE {db}.dim_developer SYNC")
			s.run(0, "migrate")
			return in
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := developerSite(t)
			s.set("PINSYNC_CHECK_EVERY=" + c.checkEvery)
			in := s.start()
			s.consume(developer(1, "Old", 1))
			restore := s.backUpClickHouse()
			s.consume(developer(1, "New", 2), developer(2, "Later", 1))

			in = c.damage(s, in, restore)
			s.awaitDevelopers(developerNames, "Later", "New")
			s.awaitDevelopers(developerPosition, fmt.Sprint(s.end(developers)))
			equal(t, "rewound to", in.logged("rewinding", "to"), []string{c.backTo})
			s.run(0, "verify", "developer", "--strict")
		})
	}
}

func TestADeploymentInAnothersGroupsShowsLagAndHealsInItsOwn(t *testing.T) {
	const partitions = 2
	s := newSite(t, layout{partitions: map[string]int32{cities: partitions, developers: partitions}})
	twin := newSite(t, layout{broker: stacktest.Kafka(t), missing: allTopics})
	for _, topic := range allTopics {
		twin.set("PINSYNC_" + topic + "_TOPIC=" + s.topic(topic))
	}
	twin.set("PINSYNC_HANDBOOK_GROUP="+s.group(cities), "PINSYNC_DEVELOPER_GROUP="+s.group(developers))
	ours := s.start()
	s.awaitMembers(cities, 1)
	s.awaitMembers(developers, 1)
	theirs := twin.start()
	s.consume(series(partitions, func(i int) *kgo.Record { return inPartition(i-1, city(i, "N", 1)) })...)
	s.consume(series(partitions, func(i int) *kgo.Record { return inPartition(i-1, developer(i, "N", 1)) })...)

	gauges := []string{handbookLag, dimensionLag}
	theirs.awaitRefusal("its own group")
	theirs.awaitIdleness(gauges...) // with everything committed
	s.wantDimension(countDevelopers, fmt.Sprint(partitions))
	twin.wantDimension(countDevelopers, "0")

	theirs.stop()
	twin.set("PINSYNC_HANDBOOK_GROUP="+twin.group(cities), "PINSYNC_DEVELOPER_GROUP="+twin.group(developers))
	for _, in := range []*instance{ours, twin.start()} {
		in.site.awaitRows(countCities, fmt.Sprint(partitions))
		in.site.awaitDevelopers(countDevelopers, fmt.Sprint(partitions))
		for _, gauge := range gauges {
			in.awaitMetric(0, gauge)
		}
	}
}

func TestUnmigratedStoresAreWaitedForWithOneLineEach(t *testing.T) {
	s := newSite(t, layout{notMigrated: true})
	s.produce(city(1, "A", 1), developer(1, "A", 1))
	in := s.start()
	streams := []string{"developer", "handbook", "outbox"}
	for _, stream := range streams {
		in.awaitMetric(0, "pinsync_dependency_up", `stream="`+stream+`"`, `dependency="store"`)
	}
	in.awaitLog("pinsync migrate")
	s.contains(s.run(2, "verify", "developer").Stderr, "pinsync migrate")

	s.run(0, "migrate")
	in.awaitReady()
	s.wantRows(countCities, "1")
	s.wantDimension(developerNames, "A")
	equal(t, "the streams that waited", slices.Compact(slices.Sorted(slices.Values(in.logged("failed", "stream")))), streams)
}
