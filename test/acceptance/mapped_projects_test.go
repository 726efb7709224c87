package acceptance

import (
	"strings"
	"testing"
)

const (
	// platformTable is as Entity Framework makes it, but for the index on the city.
	platformTable = `
		CREATE SCHEMA platform;
		CREATE TABLE platform."Projects" (
			"Id" uuid CONSTRAINT "PK_Projects" PRIMARY KEY, "Name" text NOT NULL, "Revision" integer NOT NULL,
			"RegionId" integer, "RegionName" character varying(20), "CityId" integer, "CityName" character varying(20));
		CREATE INDEX "IX_Projects_RegionId" ON platform."Projects" ("RegionId");
		INSERT INTO platform."Projects" VALUES ('%s', 'Riverside', 1, NULL, NULL, 1, 'Old'), ('%s', 'Nowhere', 1, NULL, NULL, NULL, NULL)`
	platformView = `
		CREATE VIEW platform.project_snapshots AS
		SELECT "Id" AS id, jsonb_build_object('Id', "Id", 'Name', "Name", 'CityName', "CityName", 'Version', "Revision") AS payload
		FROM platform."Projects"`
	platformMapping = `
handbook:
  projects:
    schema: platform
    table: Projects
    columns: {id: Id, version: Revision, region_id: RegionId, region_name: RegionName, city_id: CityId, city_name: CityName}
    snapshots: project_snapshots`

	platformProjects = `SELECT "RegionName", "CityName", "Revision" FROM platform."Projects" ORDER BY "Id"`
	builtInTable     = "SELECT to_regclass('projects')"
)

func siteWithConfig(t *testing.T, config string) *site {
	t.Helper()
	s := newSite(t, layout{noClickHouse: true, notMigrated: true})
	s.set("PINSYNC_CONFIG=" + s.file(config))
	return s
}

func TestHR6OnThePlatformsOwnProjectTable(t *testing.T) {
	s := siteWithConfig(t, platformMapping)
	s.exec(platformTable+";"+platformView, guid(1), guid(2))
	s.contains(s.run(0, "migrate").Stderr, "warning", `ON "platform"."Projects" ("CityId")`)
	s.wantRows(builtInTable, "-")

	in := s.start()
	s.consume(city(1, "New", 2), city(1<<40, "Beyond int4", 1))
	s.wantRows(platformProjects, "-|New|2", "-|-|1")
	equal(t, "events", s.published(), []upserted{{guid(1), "Riverside", "", "New", 2}})
	equal(t, "get", runJSON[[]upserted](s, 0, "get", "project", guid(1)), s.published())
	equal(t, "warnings", in.logged("missing-index", "level"), []string{"WARN"})
	equal(t, "a NULL taken for a reference", strings.Contains(s.run(0, "verify", "handbook", "--json").Stdout, "project "+guid(2)), false)

	s.exec(`UPDATE platform."Projects" SET "CityName" = NULL`)
	s.run(1, "verify", "handbook")
	s.run(0, "rebuild", "handbook")
	s.run(0, "verify", "handbook", "--strict")
	s.wantRows(platformProjects, "-|New|3", "-|-|1")

	s.consume(city(1, strings.Repeat("Long", 6), 3), city(2, "Bystander", 1))
	s.contains(s.run(0, "dlq", "list", "handbook").Stdout, "STORE_REFUSED", "character varying(20)")
	s.wantRows("SELECT name FROM handbook_cities WHERE id < 3 ORDER BY id", "New", "Bystander")
}

func TestRunWaitsWhileATableDoesNotFit(t *testing.T) {
	s := siteWithConfig(t, platformMapping)
	s.exec(platformTable, guid(1), guid(2))
	s.contains(s.run(2, "migrate").Stderr, `view "platform"."project_snapshots" is missing`)
	s.exec("ALTER TABLE handbook_cities ALTER name TYPE varchar(2); ALTER TABLE pinsync_outbox ALTER version TYPE integer")

	s.produce(city(1, "New", 2))
	in := s.start()
	in.awaitLog("column handbook_cities.name is character varying(2), not text")
	s.exec("ALTER TABLE handbook_cities ALTER name TYPE text")
	for _, stream := range []string{"handbook", "outbox"} {
		in.awaitMetric(0, "pinsync_dependency_up", `stream="`+stream+`"`, `dependency="store"`)
	}
	s.exec("ALTER TABLE pinsync_outbox ALTER version TYPE bigint")
	in.awaitLog("does not fit its mapping")
	in.awaitMetric(0, "pinsync_dependency_up", `stream="handbook"`, `dependency="store"`)
	s.wantRows(allCities)

	s.exec(platformView)
	s.awaitRows(platformProjects, "-|New|2", "-|-|1")
	in.awaitMetric(1, "pinsync_dependency_up", `stream="handbook"`, `dependency="store"`)
	equal(t, "letters", s.countLetters("handbook"), 0)
}

func TestAReplicaAloneNeedsNoProjectTable(t *testing.T) {
	s := siteWithConfig(t, "handbook: {projects: none}")
	s.run(0, "migrate")
	s.wantRows(builtInTable, "-")
	s.start()
	s.consume(city(1, "New", 2))
	s.wantRows(allCities, "1|New|2")
	s.run(0, "verify", "handbook", "--strict")

	for config, want := range map[string]string{
		"handbook:\n  projects: no":                                                              ":2: handbook.projects: it takes `none`",
		strings.Replace(platformMapping, "city_id", "cityid", 1):                                 ":6: handbook.projects.columns.cityid: unknown key",
		strings.Replace(platformMapping, "snapshots: project_snapshots", "", 1):                  ":3: handbook.projects: nothing says what a project's event holds",
		strings.Replace(platformMapping, "snapshots: project_snapshots", "publish: [Id, Id]", 1): `:3: handbook.projects: publish lists "Id" twice`,
		strings.Replace(platformMapping, "id: Id, ", "", 1):                                      ":3: handbook.projects: columns lacks id",
	} {
		s.contains(s.run(2, "migrate", "--config", s.file(config)).Stderr, want)
	}
}

func TestASoftDeletedProjectIsLeftAloneUntilItComesBack(t *testing.T) {
	const actor = "00000000-0000-0000-0000-00000000b001"
	s := siteWithConfig(t, strings.Replace(platformMapping, "id: Id,", "id: Id, deleted: IsDeleted, updated_by: UpdatedBy,", 1)+"\n    actor: "+actor)
	s.exec(platformTable+`;
		ALTER TABLE platform."Projects" ADD "IsDeleted" boolean NOT NULL DEFAULT false, ADD "UpdatedBy" uuid;
		UPDATE platform."Projects" SET "CityId" = 1, "CityName" = 'Old', "IsDeleted" = true WHERE "Name" = 'Nowhere';`+
		platformView+` WHERE NOT "IsDeleted"`, guid(1), guid(2))
	const stored = `SELECT "CityName", "Revision", "UpdatedBy" FROM platform."Projects" ORDER BY "Id"`
	s.run(0, "migrate")
	s.start()
	s.consume(city(1, "New", 2))
	s.wantRows(stored, "New|2|"+actor, "Old|1|-")
	equal(t, "events", s.published(), []upserted{{guid(1), "Riverside", "", "New", 2}})
	s.run(0, "verify", "handbook", "--strict")

	s.exec(`UPDATE platform."Projects" SET "IsDeleted" = false`)
	s.run(1, "verify", "handbook")
	s.run(0, "rebuild", "handbook")
	s.wantRows(stored, "New|2|"+actor, "New|2|"+actor)
	equal(t, "events", s.published()[1:], []upserted{{guid(2), "Nowhere", "", "New", 2}})
}
