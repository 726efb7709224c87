package acceptance

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// guide is a site that takes its commands from docs/going-live.md.
type guide struct {
	*site
	steps []string
	// names turns the page's names into the site's.
	names *strings.Replacer
}

func newGuide(s site) guide {
	s.settings = slices.Clone(s.settings)
	g := guide{site: &s, steps: strings.Split(s.repositoryFile("docs/going-live.md"), "\n## "), names: strings.NewReplacer()}
	server := stacktest.ClickHouse(s.T)
	g.names = strings.NewReplacer(
		"pinsync.yaml", s.file(platformMapping), "shadow.yaml", s.file(g.blocks(2, "yaml")[0]), "=pinsync-", "="+s.topic("pinsync-"),
		"clickhouse://pinsync@ch.example:9440/pin_shadow", server.DSN(s.name+"_shadow"), "pin_shadow", s.name+"_shadow",
		"clickhouse://pinsync@ch.example:9440/pin_dev_stats", server.DSN(s.name), "pin_dev_stats", s.name)
	return g
}

func (g guide) blocks(step int, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(g.steps[step], -1) {
		blocks = append(blocks, g.names.Replace(match[1]))
	}
	return blocks
}

// follow runs a step's commands, which must succeed, and returns what they started.
func (g guide) follow(step int) (started *instance) {
	g.Helper()
	for line := range strings.Lines(g.blocks(step, "sh")[0]) {
		command, _, _ := strings.Cut(line, " #")
		switch words := strings.Fields(command); {
		case words[0] == "export":
			g.set(words[1:]...)
		case words[1] == "run":
			started = g.start(words[2 : len(words)-1]...)
			started.awaitReady()
		default:
			g.run(0, words[1:]...)
		}
	}
	return started
}

// differences are the ids that the page's two queries list.
func (g guide) differences() []string {
	queries := g.blocks(3, "sql")
	return []string{g.query(queries[0]), g.clickHouse(queries[1])}
}

func TestGoingLiveBesideAnExistingConsumer(t *testing.T) {
	// Another pinsync plays the old consumer, on a dimension with no mark of ours and no positions.
	old := newSite(t, layout{notMigrated: true})
	old.set("PINSYNC_CONFIG=" + old.file(platformMapping))
	old.exec(platformTable+";"+platformView, guid(1), guid(2))
	old.run(0, "migrate")
	old.clickHouse("ALTER TABLE {db}.dim_developer MODIFY COMMENT ''")
	consumer := old.start()
	old.consume(city(1, "First", 1), developer(1, "First", 1))
	wantNames := func(names ...string) {
		t.Helper()
		old.awaitRows("SELECT count(*) FROM pinsync.pinsync_outbox", "0")
		var published []string
		for _, e := range old.published() {
			published = append(published, e.CityName)
		}
		equal(t, "project events", published, names)
	}
	awaitLive := func(name string) {
		t.Helper()
		old.awaitRows(`SELECT "CityName" FROM platform."Projects" WHERE "CityId" = 1`, name)
		old.eventually("the developer "+name, func() bool { return old.clickHouse(developerNames) == name })
	}

	g := newGuide(*old)
	awaitShadow := func(name string) {
		t.Helper()
		g.awaitRows("SELECT name FROM pinsync.handbook_cities", name)
		g.eventually("the shadow's "+name, func() bool { return g.clickHouse("SELECT Name FROM {db}_shadow.dim_developer_latest") == name })
	}
	g.follow(1)
	shadow := g.follow(2)
	old.consume(city(1, "Both", 2), developer(1, "Both", 2), city(2, " ", 1))
	awaitShadow("Both")
	wantNames("First", "Both")
	g.eventually("the shadow's own letter", func() bool { return g.end("pinsync-handbook-dlq") == 1 })
	equal(t, "the old consumer's letters", old.end(letters), 1)
	g.run(0, "dlq", "discard", "handbook", "--all")
	g.follow(3)
	equal(t, "differences", g.differences(), []string{"", ""})

	consumer.stop()
	old.clickHouse("DROP TABLE {db}.pinsync_positions SYNC")
	old.produce(city(1, "Between", 3), developer(1, "Between", 3))
	awaitShadow("Between")
	equal(t, "differences", g.differences(), []string{"1", guid(1)})
	shadow.stop()
	wantNames("First", "Both")
	live := g.follow(4)
	awaitLive("Between")
	old.produce(city(1, "Live", 4), developer(1, "Live", 4))
	awaitLive("Live")

	live.stop()
	relay := g.follow(5)
	wantNames("First", "Both", "Between", "Live")
	relay.stop()
	equal(t, "the old consumer's offsets", []int64{old.committed(cities), old.committed(developers)}, []int64{3, 2})
	old.start()
	old.consume(city(1, "Back", 5), developer(1, "Back", 5))
	awaitLive("Back")
	old.run(0, "verify", "handbook")
	old.run(0, "verify", "developer")
}
