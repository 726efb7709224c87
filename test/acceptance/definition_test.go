package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	noConfig        = "PINSYNC_CONFIG="
	otherDefinition = "another definition"

	// titles maps the names that titledCity and titledDeveloper have.
	titles = platformMapping + `
  fields: {city: {Name: $.Title, RegionId: $.Area}}
dimensions:
  developer: {fields: {Name: $.Title}}`
	titledCities = "SELECT name, region_id FROM handbook_cities ORDER BY id"
)

// titledCity is valid without the mapping too, but then has a wrong name and no region.
func titledCity(id int, title string, version int) *kgo.Record {
	return record(cities, fmt.Sprint(id), fmt.Sprintf(`{"Id":%d,"Name":"Wrong","Title":%q,"Area":10,"ReplicaVersion":%d}`, id, title, version))
}

func titledDeveloper(n int, title string, version int) *kgo.Record {
	r := developer(n, "Wrong", version)
	r.Value = fmt.Appendf(nil, `{"Title":%q,%s`, title, r.Value[1:])
	return r
}

// titledSite is migrated, with the platform's project table.
func titledSite(t *testing.T, l layout) *site {
	t.Helper()
	l.notMigrated = true
	s := newSite(t, l)
	s.set("PINSYNC_CONFIG=" + s.file(titles))
	s.exec(platformTable+";"+platformView, guid(1), guid(2))
	s.run(0, "migrate")
	return s
}

// awaitRefusal waits until the instance has logged why it is turned away, and is not ready.
func (in *instance) awaitRefusal(text string) {
	in.site.Helper()
	in.awaitLog(text)
	in.site.eventually("/readyz to refuse", func() bool { return in.status("/readyz") == http.StatusServiceUnavailable })
}

// awaitIdleness waits while the instance leaves events unread for a second more, which is several of its checks.
func (in *instance) awaitIdleness(lagGauges ...string) {
	in.site.Helper()
	for _, gauge := range lagGauges {
		in.awaitAbove(in.metric(gauge)+1, gauge)
	}
}

// commandsOf lists every command that reads or writes a stream's copy.
func (s *site) commandsOf(stream, topic, get string) []string {
	return []string{
		"migrate", "migrate --adopt", "status", "get " + get, "verify " + stream,
		"rebuild " + stream, "rebuild " + stream + " --trust-log --accept-loss",
		"dlq list " + stream, "dlq replay " + stream, "dlq discard " + stream + " --all",
		"skip " + stream + " " + s.topic(topic) + ":0:2",
	}
}

func TestAForgottenFileVariableOrFlagChangesNothing(t *testing.T) {
	s := titledSite(t, layout{})
	in := s.start()
	s.consume(titledCity(1, "Right", 1), titledCity(2, " ", 1), titledDeveloper(1, "Right", 1), titledDeveloper(2, " ", 1))
	s.published()
	in.stop()
	// There is work for a command or a consumer that gets through: letters, unread events and an outbox.
	s.produce(titledCity(1, "Unread", 2), titledDeveloper(1, "Unread", 2))
	s.enqueue(1, 9, `{}`)
	before := s.contents()

	handbook := s.commandsOf("handbook", cities, "city 1")
	dimension := s.commandsOf("developer", developers, "developer "+guid(1))
	for _, c := range []struct {
		forgotten, key, stored string
		commands               []string
	}{
		{noConfig, "handbook.fields.city.Name", "$.title", handbook},
		{noConfig, "dimensions.developer.fields.name", "$.title", dimension[3:]},
		{"PINSYNC_HANDBOOK_GROUP=", "handbook.group", s.group(cities), handbook},
		{"PINSYNC_HANDBOOK_CITIES_TOPIC=", "handbook.topics.city", s.topic(cities), handbook},
		{"PINSYNC_HANDBOOK_DLQ_TOPIC=", "handbook.dlq_topic", s.topic(letters), handbook},
		{"PINSYNC_OUTBOX_TOPIC=", "outbox.topic", s.topic(projects), handbook},
		{"PINSYNC_DEVELOPER_GROUP=", "dimensions.developer.group", s.group(developers), dimension},
		{"PINSYNC_DEVELOPER_TOPIC=", "dimensions.developer.topic", s.topic(developers), dimension},
		{"PINSYNC_DEVELOPER_DLQ_TOPIC=", "dimensions.developer.dlq_topic", s.topic(developerLetters), dimension},
	} {
		for _, command := range c.commands {
			s.contains(s.shell(c.forgotten).run(2, strings.Fields(command)...).Stderr, c.key, c.stored, "migrate --reconfigure")
		}
		equal(t, "what changed with "+c.forgotten, s.contents(), before)
	}

	bare := s.shell(noConfig)
	in = bare.start()
	in.awaitRefusal(otherDefinition)
	in.awaitIdleness(handbookLag, dimensionLag)
	in.stop()
	s.contains(printed(bare.run(1, "migrate", "--check")), "handbook.fields.city.Name")
	equal(t, "what changed with run", s.contents(), before)
	s.wantRows(builtInTable, "-")

	// A flag counts as its variable does.
	bare.run(0, "verify", "handbook", "--config", s.setting("PINSYNC_CONFIG"))
}

func TestTheOutputOfConfigOperatesEveryStreamFromAFreshShell(t *testing.T) {
	s := newSite(t, layout{notMigrated: true})
	s.createTopic("building", 1, nil)
	s.createTopic("building_dlq", 1, nil)
	s.createPriced("building", "")
	s.exec(platformTable+";"+platformView, guid(1), guid(2))
	s.set("PINSYNC_CONFIG="+s.file(titles+"\n  building: {fields: {Price: $.Offer.Price}}\noutbox: {format: {payload: $.out}}"),
		"PINSYNC_BUILDING_TOPIC="+s.topic("building"), "PINSYNC_BUILDING_DLQ_TOPIC="+s.topic("building_dlq"),
		"PINSYNC_BUILDING_GROUP="+s.topic("building"), "PINSYNC_BUILDING_FLUSH_AFTER=50ms")
	s.run(0, "migrate")
	s.produce(titledCity(1, "First", 1), titledDeveloper(1, "First", 1), priced("building", 1, "1"))
	in := s.start()
	in.awaitReady()
	in.stop()
	first, _, _ := strings.Cut(in.log(), "\n")
	s.contains(first, s.group(cities), s.group(developers), s.topic("building"), "chessboard", s.setting("PINSYNC_CONFIG"))

	fresh := s.shell()
	fresh.settings = []string{postgresDSN + "=" + s.setting(postgresDSN), clickHouseDSN + "=" + s.setting(clickHouseDSN)}
	config := fresh.run(0, "config").Stdout
	fresh.set("PINSYNC_CONFIG="+s.file(config), "PINSYNC_KAFKA_BROKERS="+s.setting("PINSYNC_KAFKA_BROKERS"))
	equal(t, "the config, given itself", fresh.run(0, "config").Stdout, config)

	s.produce(titledCity(1, "Second", 2), titledDeveloper(1, "Second", 2), priced("building", 2, "2"))
	for _, command := range []string{"migrate --check", "migrate", "topics", "status"} {
		fresh.run(0, strings.Fields(command)...)
	}
	fresh.set("PINSYNC_DEVELOPER_FLUSH_AFTER=50ms", "PINSYNC_BUILDING_FLUSH_AFTER=50ms")
	fresh.start().awaitReady()
	for _, stream := range []string{"handbook", "developer", "building"} {
		fresh.run(0, "rebuild", stream)
		fresh.run(0, "dlq", "replay", stream)
		fresh.run(0, "verify", stream, "--strict")
	}
	s.wantRows(titledCities, "Second|10")
	s.wantDimension(developerNames, "Second")
	s.wantDimension("SELECT Price FROM {db}.dim_building_latest ORDER BY Price", "1", "2")
	s.awaitRows("SELECT count(*) FROM pinsync_outbox", "0")
	s.contains(string(s.read(projects)[1].Value), `"out":`, "Second")
}

func TestAnInstanceThatLacksTheFileWaitsWhileTheOthersWork(t *testing.T) {
	s := titledSite(t, layout{partitions: map[string]int32{cities: 2}})
	s.start().awaitReady()
	s.awaitMembers(cities, 1)
	member := s.memberID()

	// Its file is right for the dimension, so it shares that stream's work.
	lacking := s.shell("PINSYNC_CONFIG=" + s.file("dimensions: {developer: {fields: {name: $.title}}}")).start()
	lacking.awaitRefusal("handbook.fields.city.Name")
	s.eventually("both to be in the dimension's group", func() bool { return len(s.clients(developers)) == 2 })
	s.consume(titledCity(1, "One", 1), inPartition(1, titledCity(2, "Two", 1)), titledDeveloper(1, "One", 1))
	s.wantRows(titledCities, "One|10", "Two|10")
	s.wantDimension(developerNames, "One")
	equal(t, "the handbook's member", s.memberID(), member)
}

func TestTwoFilesThatStartAtOnceAgreeOnOneDefinition(t *testing.T) {
	s := newSite(t, layout{notMigrated: true, partitions: map[string]int32{cities: 2, developers: 2}})
	for n := range 2 {
		s.produce(inPartition(n, titledCity(n+1, "Title", 1)), inPartition(n, titledDeveloper(n+1, "Title", 1)))
	}
	// Both wait for the migration, which then sets them off together.
	s.set("PINSYNC_CHECK_EVERY=50ms")
	instances := map[string]*instance{}
	shells := map[string]*site{
		"Wrong": s.shell(),
		"Title": s.shell("PINSYNC_CONFIG=" + s.file("handbook: {fields: {city: {Name: $.Title}}}\ndimensions: {developer: {fields: {Name: $.Title}}}")),
	}
	for name, shell := range shells {
		instances[name] = shell.start()
	}
	_, err := s.binary.Run(t.Context(), s.settings, "migrate") // exits 2 if the other file has won the first store by then
	must(t, err)
	s.shell(postgresDSN+"=").run(0, "migrate")
	s.awaitCommitted(cities, developers)

	for stream, stored := range map[string]string{
		"handbook":  s.query("SELECT DISTINCT name FROM handbook_cities"),
		"developer": s.clickHouse("SELECT DISTINCT Name FROM {db}.dim_developer"),
	} {
		if shells[stored] == nil {
			t.Fatalf("%s has the names %q", stream, stored)
		}
		for name, shell := range shells {
			if name == stored {
				shell.run(0, "verify", stream, "--strict")
				continue
			}
			shell.run(2, "verify", stream)
			instances[name].awaitRefusal(otherDefinition)
			equal(t, "events that the other read of "+stream, instances[name].metric("pinsync_events_total", `stream="`+stream+`"`), 0)
		}
	}
}

func TestReconfiguringStopsTheOldConsumerAndKeepsDecisionsInANewGroup(t *testing.T) {
	s := newSite(t, layout{})
	s.exec("ALTER TABLE handbook_cities ADD CONSTRAINT temporary CHECK (name <> 'Discarded')")
	s.clickHouse("ALTER TABLE {db}.dim_developer ADD CONSTRAINT temporary CHECK Name != 'Discarded'")
	old := s.start()
	s.consume(city(1, "Before", 1), city(2, "Discarded", 1), developer(1, "Before", 1), developer(2, "Discarded", 1))
	streams := []string{"handbook", "developer"}
	for _, stream := range streams {
		s.run(0, "dlq", "discard", stream, "--all")
	}
	s.exec("ALTER TABLE handbook_cities DROP CONSTRAINT temporary")
	s.clickHouse("ALTER TABLE {db}.dim_developer DROP CONSTRAINT temporary")

	moved := s.shell("PINSYNC_HANDBOOK_GROUP="+s.group(cities)+"2", "PINSYNC_DEVELOPER_GROUP="+s.group(developers)+"2")
	s.contains(printed(moved.run(0, "migrate", "--reconfigure")), "handbook.group", s.group(cities)+"2", "dimensions.developer.group")
	old.awaitRefusal(otherDefinition)
	s.eventually("the old consumer to leave", func() bool { return len(slices.Concat(s.clients(cities), s.clients(developers))) == 0 })
	s.produce(city(1, "After", 2), developer(1, "After", 2))
	old.awaitIdleness(handbookLag, dimensionLag)
	s.wantRows(allCities, "1|Before|1")
	s.wantDimension(developerNames, "Before")

	moved.start().awaitReady()
	for _, stream := range streams {
		equal(t, "letters of "+stream, moved.countLetters(stream), 0)
		moved.run(0, "verify", stream, "--strict")
	}
	s.wantRows(allCities, "1|After|2")
	s.wantDimension(developerNames, "After")
	equal(t, "the old groups' offsets", []int64{s.committed(cities), s.committed(developers)}, []int64{2, 2})
}

func TestAColumnThatNoEventFillsKeepsItsValues(t *testing.T) {
	s := developerSite(t)
	s.declare("unit")
	s.createPriced("unit", ", DeveloperId Nullable(UUID)")
	s.clickHouse(fmt.Sprintf("INSERT INTO {db}.dim_unit SELECT '%s', 1, 1, '2020-01-01', '%s'", guid(1), guid(7)))
	s.produce(priced("unit", 1, "2"))
	const stored = "SELECT Price, DeveloperId FROM {db}.dim_unit FINAL"

	s.contains(printed(s.run(1, "migrate", "--check")), "DeveloperId", "no event")
	s.run(0, "migrate")
	in := s.start()
	in.awaitRefusal("DeveloperId")
	s.contains(s.run(2, "rebuild", "unit").Stderr, "DeveloperId: none")
	s.consume(developer(1, "Goes on", 1))
	s.wantDimension(stored, "1|"+guid(7))
	in.stop()

	s.set("PINSYNC_CONFIG=" + s.file(fmt.Sprintf(
		"dimensions: {unit: {topic: %s, dlq_topic: %[1]s_dlq, group: %[1]s, fields: {Price: $.Offer.Price, DeveloperId: none}}}", s.topic("unit"))))
	s.start().awaitReady()
	s.wantDimension(stored, `2|\N`)
}
