package acceptance

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

// The steps of docs/going-live.md.
const (
	stepCheck = iota + 1
	stepShadow
	stepCompare
	stepMove
	stepRehearse
	stepCutOver
	stepGoBack
)

// guide is a site that takes its files, commands and SQL from docs/going-live.md.
type guide struct {
	*site
	steps []string
	// names turns the page's names into the site's.
	names *strings.Replacer
}

func newGuide(platform *site) guide {
	s := platform.shell("PINSYNC_HANDBOOK_GROUP=", "PINSYNC_HANDBOOK_DLQ_TOPIC=", "PINSYNC_DEVELOPER_GROUP=", "PINSYNC_DEVELOPER_DLQ_TOPIC=")
	g := guide{site: s, steps: strings.Split(s.repositoryFile("docs/going-live.md"), "\n## "), names: strings.NewReplacer("pinsync-", s.topic("pinsync-"))}
	g.names = strings.NewReplacer(
		"pinsync.yaml", s.file(g.blocks(stepCheck, "yaml")[0]), "shadow.yaml", s.file(g.blocks(stepShadow, "yaml")[0]),
		"clickhouse://pinsync@ch.example:9440/pin_shadow", s.stats.DSN(s.name+"_shadow"), "pin_shadow", s.name+"_shadow",
		"clickhouse://pinsync@ch.example:9440/pin_dev_stats", s.stats.DSN(s.name), "pin_dev_stats", s.name,
		"platform_service", s.name)
	return g
}

func (g guide) blocks(step int, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(g.steps[step], -1) {
		blocks = append(blocks, g.names.Replace(match[1]))
	}
	return blocks
}

// follow runs the commands of a step's block, which must succeed. It returns what they started and printed.
func (g guide) follow(step, block int) (started *instance, output string) {
	g.Helper()
	for line := range strings.Lines(g.blocks(step, "sh")[block]) {
		command, _, _ := strings.Cut(line, " #")
		words := strings.Fields(command)
		switch {
		case words[0] == "export":
			g.set(words[1:]...)
		case words[1] == "run":
			started = g.start(words[2 : len(words)-1]...)
			started.awaitReady()
		default:
			output += g.run(0, words[1:]...).Stdout
		}
	}
	return started, output
}

// differences are the ids that the page's two queries list.
func (g guide) differences() []string {
	queries := g.blocks(stepCompare, "sql")
	return []string{g.query(queries[0]), g.clickHouse(queries[1])}
}

func (g guide) backUp() {
	statements := g.blocks(stepRehearse, "sql")
	g.exec("%s", statements[0])
	g.clickHouse(statements[1])
}

func (g guide) restoreDimension() {
	for statement := range strings.Lines(g.blocks(stepGoBack, "sql")[0]) {
		g.clickHouse(statement)
	}
}

// asService runs a query with only the rights that the page grants.
func (g guide) asService(query string, args ...any) (result string) {
	g.Helper()
	tx := g.begin("SET LOCAL enable_seqscan = off; SET LOCAL ROLE " + g.name) // a scan would win on so few rows
	must(g.T, tx.QueryRow(g.Context(), query, args...).Scan(&result))
	must(g.T, tx.Commit(g.Context()))
	return result
}

func (g guide) wantServicesToWork(cityName string) {
	g.Helper()
	for _, view := range []string{"countries", "regions", "cities", "currencies"} {
		for _, condition := range []string{`= 1::integer`, `= ANY ('{1,2}'::integer[])`} {
			plan := g.asService(`EXPLAIN (FORMAT JSON) SELECT h."Id", h."Name", h."IsArchived" FROM pinsync_ef.handbook_` + view + ` AS h WHERE h."Id" ` + condition)
			g.contains(plan, "handbook_"+view+"_pkey", `"Index Cond"`)
		}
	}
	equal(g.T, "a reader's city", g.asService(`SELECT h."Name" FROM pinsync_ef.handbook_cities AS h WHERE h."Id" = $1::integer AND NOT h."IsArchived"`, 1), cityName)

	lockNames := strings.Split(g.blocks(stepMove, "csharp")[0], `"""`)[1]
	lockNames = strings.NewReplacer("{entity.RegionId}", "$1::integer", "{entity.CityId}", "$2::integer").Replace(lockNames)
	equal(g.T, "a writer's city", g.asService(`SELECT s."CityName" FROM (`+lockNames+`) AS s LIMIT 2`, nil, 1), cityName)
}

// newPlatform returns a site with the old consumer's tables, and a role for the platform's services.
func newPlatform(t *testing.T) *site {
	s := newSite(t, layout{notMigrated: true})
	s.exec(`CREATE SCHEMA chessboard;
		CREATE TABLE handbook_cities ("Id" integer PRIMARY KEY, "Name" text NOT NULL, "RegionId" integer, "IsArchived" boolean NOT NULL);
		CREATE TABLE "Projects" ("Id" uuid PRIMARY KEY, "Name" text NOT NULL, "Revision" integer NOT NULL, "CityId" integer, "CityName" text);
		CREATE INDEX ON "Projects" ("CityId");
		INSERT INTO "Projects" VALUES ('%s', 'Riverside', 1, 1, 'Old');
		CREATE ROLE %s`, guid(1), s.name)
	s.Cleanup(func() {
		_, err := s.db.Exec(context.WithoutCancel(t.Context()), fmt.Sprintf("DROP OWNED BY %s; DROP ROLE %[1]s", s.name))
		must(t, err)
	})
	s.clickHouse(`CREATE TABLE {db}.dim_developer (DeveloperId UUID, Name String, LegalName Nullable(String), Status LowCardinality(String),
		LogoFileId Nullable(UUID), SourceVersion Int64, UpsertedAt DateTime64(9, 'UTC')) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY DeveloperId`)
	return s
}

// startPlatformConsumers starts old consumers that fill the tables of newPlatform.
func (s *site) startPlatformConsumers() (stop func()) {
	stopCities := s.startOldConsumer(cities, func(r *kgo.Record) error {
		var c struct {
			ID, RegionID int
			Name         string
		}
		if err := json.Unmarshal(r.Value, &c); err != nil || strings.TrimSpace(c.Name) == "" {
			return err
		}
		_, err := s.db.Exec(s.Context(), `
			WITH city AS (INSERT INTO handbook_cities VALUES ($1, $2, $3, false) ON CONFLICT ("Id") DO UPDATE SET "Name" = $2)
			UPDATE "Projects" SET "CityName" = $2, "Revision" = "Revision" + 1 WHERE "CityId" = $1 AND "CityName" <> $2`, c.ID, c.Name, c.RegionID)
		return err
	})
	stopDevelopers := s.startOldConsumer(developers, func(r *kgo.Record) error {
		var d struct {
			ID, Name, Status string
			Version          int
		}
		if err := json.Unmarshal(r.Value, &d); err != nil {
			return err
		}
		_, err := s.stats.Query(s.Context(), fmt.Sprintf("INSERT INTO %s.dim_developer SELECT '%s', '%s', NULL, '%s', NULL, %d, parseDateTime64BestEffort('%s')",
			s.name, d.ID, d.Name, d.Status, d.Version, header(r, "CreatedAt")))
		return err
	})
	return func() {
		stopCities()
		stopDevelopers()
	}
}

func TestGoingLiveBesideAnExistingConsumer(t *testing.T) {
	old := newPlatform(t)
	stopOld := old.startPlatformConsumers()
	old.consume(city(1, "First", 1), developer(1, "First", 1))
	g := newGuide(old)

	wantPublished := func(names ...string) {
		t.Helper()
		old.awaitRows("SELECT count(*) FROM pinsync.pinsync_outbox", "0")
		var published []string
		for _, r := range old.read(projects) {
			var e upserted
			must(t, json.Unmarshal(r.Value, &e))
			published = append(published, e.CityName)
		}
		equal(t, "pinsync's project events", published, names)
	}
	awaitLive := func(name string) {
		t.Helper()
		old.awaitRows(`SELECT "CityName" FROM "Projects"`, name)
		old.awaitDevelopers(developerNames, name)
	}
	awaitShadow := func(name string) {
		t.Helper()
		g.awaitRows("SELECT name FROM pinsync.handbook_cities", name)
		g.awaitDevelopers("SELECT Name FROM {db}_shadow.dim_developer_latest", name)
	}

	before := old.contents()
	_, report := g.follow(stepCheck, 0)
	g.contains(report, `"Riverside"`)
	misspelt := strings.Replace(g.blocks(stepCheck, "yaml")[0], "city_name: CityName", "city_name: City", 1)
	misspelt = strings.ReplaceAll(misspelt, "pinsync-", g.topic("pinsync-"))
	g.contains(printed(g.run(1, "migrate", "--check", "--adopt", "--config", g.file(misspelt))), "does not fit its mapping")
	equal(t, "what the checks changed", old.contents(), before)

	shadow, _ := g.follow(stepShadow, 0)
	old.consume(city(1, "Both", 2), developer(1, "Both", 2), city(2, " ", 1))
	awaitShadow("Both")
	awaitLive("Both")
	g.eventually("the shadow's own letter", func() bool { return g.end("pinsync-handbook-dlq") == 1 })
	equal(t, "the old consumer's letters", old.end(letters), 0)
	g.run(0, "dlq", "discard", "handbook", "--all")
	g.follow(stepCompare, 0)
	equal(t, "differences", g.differences(), []string{"", ""})

	g.exec("%s", g.blocks(stepMove, "sql")[0])
	g.wantServicesToWork("Both")
	g.follow(stepRehearse, 0)
	g.backUp()

	stopOld()
	old.produce(city(1, "Between", 3), developer(1, "Between", 3))
	awaitShadow("Between")
	equal(t, "differences", g.differences(), []string{"1", guid(1)})
	shadow.stop()
	wantPublished()
	g.backUp()
	live, _ := g.follow(stepCutOver, 0)
	awaitLive("Between")
	old.produce(city(1, "Live", 4), developer(1, "Live", 4))
	awaitLive("Live")
	g.wantServicesToWork("Live")

	live.stop()
	relay, _ := g.follow(stepGoBack, 0)
	wantPublished("Between", "Live")
	relay.stop()
	g.follow(stepGoBack, 1)
	g.restoreDimension()
	old.wantDimension(developerNames, "Both")
	old.wantRows(`SELECT "CityName" FROM projects_backup`, "Both")
	equal(t, "the old consumer's offsets", []int64{old.committed(cities), old.committed(developers)}, []int64{3, 2})

	old.startPlatformConsumers()
	old.consume(city(1, "Back", 5), developer(1, "Back", 5))
	awaitLive("Back")
	awaitShadow("Back")
	wantPublished("Between", "Live")
	equal(t, "differences", g.differences(), []string{"", ""})
}
