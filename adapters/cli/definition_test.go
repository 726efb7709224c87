package cli_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/adapters/cli/clickhousecli"
	"github.com/pin-chessboard/pinsync/adapters/cli/postgrescli"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

const (
	projectID    = "00000000-0000-4000-8000-000000000001"
	projectTable = `CREATE TABLE public."Sites" ("Id" uuid PRIMARY KEY, "Rev" bigint NOT NULL, "CityId" bigint, "City" text, "By" uuid, "Gone" boolean NOT NULL);
		INSERT INTO public."Sites" VALUES ('` + projectID + `', 1, 7, 'Old', NULL, false)`
	flatTable = "CREATE TABLE NAME.dim_flat (FlatId UUID, `Address.City` String, Kind String, SourceVersion Int64, UpsertedAt DateTime64(3)) " +
		"ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY FlatId"

	platform = `
handbook:
  group: NAME-h
  dlq_topic: NAME.dlq
  topics: {country: NAME.countries, region: NAME.regions, city: NAME.cities, currency: NAME.currencies}
  fields: {city: {Name: $.Title}}
  projects:
    schema: public
    table: Sites
    columns: {id: Id, version: Rev, city_id: CityId, city_name: City, updated_by: By, deleted: Gone}
    publish: [Id, City, Rev]
    actor: 00000000-0000-0000-0000-00000000B001
dimensions:
  developer: {group: NAME-d, topic: NAME.developers, dlq_topic: NAME.developers-dlq}
outbox: {topic: NAME.out, format: {payload: $.Message}}
`
)

// newPlatform returns a site that has what the file platform names, and the flag of that file.
func newPlatform(t *testing.T) (s *site, config string) {
	t.Helper()
	s = newSite(t)
	s.postgres(projectTable)
	for _, topic := range []string{"countries", "regions", "currencies", "developers", "dlq", "developers-dlq", "out"} {
		s.topic("NAME." + topic)
	}
	s.topic("NAME.cities", `{"Id":7,"Title":"New","ReplicaVersion":1}`)
	return s, s.file(platform)
}

func TestShellWithoutTheFileIsRefusedUntilItTakesTheStoredOne(t *testing.T) {
	s, config := newPlatform(t)
	s.expect("migrate"+config, 0, `create database "NAME"`, `create schema "chessboard"`, "ClickHouse at 127.0.0.1:", "is migrated")
	s.expect("migrate"+config, 0, "schema chessboard is up to date", "dim_developer is up to date")
	first := s.start("run" + config)
	first.awaitReadiness(http.StatusOK, "ok")
	start, _, _ := strings.Cut(first.logged(), "\n")
	wantText(t, start, "started", "handbook, developer, outbox", s.fill("NAME-h, NAME-d"), "PostgreSQL at 127.0.0.1:", "(schema chessboard)", "f.yaml")
	stacktest.Eventually(t, "developer to be recorded", func() bool { return strings.Contains(s.expect("config", 0), "developer:") })

	for _, command := range []string{
		"migrate", "migrate --adopt", "status", "get city 7", "get project " + projectID, "dlq list handbook", "dlq replay handbook",
		"dlq discard handbook --all", "skip handbook pin.handbook.cities.v1:0:0", "explain city 1", "verify handbook", "rebuild handbook",
	} {
		s.expect(command, 2, `handbook.fields.city.Name is "$.title" in the store and not set here`, "outbox.topic", "`pinsync config > pinsync-stored.yaml`", "--reconfigure")
	}
	s.expect("get developer "+projectID, 2, "dimensions.developer.topic")
	s.expect("rebuild handbook --outbox-topic=other"+config, 2, `outbox.topic is "NAME.out" in the store and "other" here`)
	s.expect("migrate --check", 1, "migrate would do none of", "REFUSED: the copy has another definition")
	s.expect("migrate --reconfigure", 2, "no config file is named", "name an empty file")
	s.expect("migrate --reconfigure --check", 2, "no config file is named")
	s.wantNoTable("chessboard.projects")

	second := s.start("run --handbook-dlq-topic=other" + config)
	second.awaitReadiness(http.StatusServiceUnavailable, "handbook: the copy has another definition: handbook.dlq_topic")
	stacktest.Eventually(t, "the cure in the log", func() bool { return strings.Contains(second.logged(), "migrate --reconfigure") })

	stored := s.file(s.expect("config"+s.file("broken: ["), 0))
	s.expect("get city 7"+stored, 0, "New")
	s.expect("verify handbook"+stored, 0)
	s.expect("status"+stored, 0)

	changed := s.file(strings.Replace(platform, "$.Title", "$.Label", 1))
	s.expect("migrate --check --reconfigure"+changed, 0, `handbook.fields.city.Name is "$.title" in the store and "$.label" here`)
	s.expect("get city 7"+stored, 0)
	s.expect("migrate --reconfigure"+changed, 0, `"$.label" here`, "`pinsync rebuild handbook`", "developer: the store has this definition")
	s.expect("get city 7"+stored, 2)
}

func TestReconfigureWithoutAFileChangesOnlyWhatIsAskedFor(t *testing.T) {
	s := newSite(t)
	for _, file := range []string{"handbook: {group: own}", "handbook: {projects: none}", "dimensions: {developer: {table: labels}}"} {
		config := s.file(file)
		s.expect("migrate --reconfigure"+config, 0)
		s.expect("migrate --adopt --reconfigure", 2, "no config file is named")
		s.expect("migrate --reconfigure --developer-group=asked", 2, "no config file is named")
		s.expect("migrate"+config, 0)
	}

	s.expect("migrate --reconfigure"+s.file(""), 0)
	s.expect("migrate --reconfigure --handbook-group=asked", 0, `"asked" here`)
	s.expect("migrate --reconfigure --outbox-topic=out", 2, `handbook.group is "asked" in the store`)
	s.expect("migrate --reconfigure --handbook-group=pin-chessboard-handbook-sync", 0, "the new definition is recorded")
}

func TestCheckBesideTheOldConsumerShowsEverythingAndChangesNothing(t *testing.T) {
	s, config := newPlatform(t)
	old, err := kgo.NewClient(kgo.SeedBrokers(stacktest.Kafka(t).Brokers()...), kgo.ClientID("old"),
		kgo.ConsumerGroup(s.fill("NAME-h")), kgo.ConsumeTopics(s.fill("NAME.cities")), kgo.DisableAutoCommit())
	s.must(err)
	defer old.Close()
	s.must(old.CommitRecords(t.Context(), old.PollFetches(t.Context()).Records()...))

	everything := []string{
		`create schema "chessboard"`, `create database "NAME"`, "run would record", "1 of 1 project would get another name",
		"an outgoing event on NAME.out", `value: {"Message":{`, `"Old"`,
	}
	s.expect("migrate --check"+config, 1, append(everything, "another program is consuming", "`pinsync migrate --check --adopt`")...)
	s.expect("migrate --check --adopt"+config, 0, append(everything, "expected: another program is still consuming")...)
	s.expect("migrate --check --adopt"+s.file(strings.Replace(platform, "city_name: City", "city_name: Town", 1)), 1, "REFUSED", "Town")
	s.wantNoTable("chessboard.pinsync_migrations")
	s.expect("config", 0, "no definition is recorded yet")

	old.Close()
	s.expect("migrate"+config, 0, `create database "NAME"`)
	s.expect("status"+config, 0, "handbook: run waits", "migrate --adopt")
	running := s.start("run" + config)
	running.awaitReadiness(http.StatusServiceUnavailable, "another program has committed its offsets")
	s.expect("migrate --adopt"+config, 0, `handbook: adopted the consumer group "NAME-h"`)
	running.awaitReadiness(http.StatusOK, "ok")
}

func TestCheckShowsASharedTableOnce(t *testing.T) {
	s, _ := newPlatform(t)
	s.clickHouse("CREATE DATABASE NAME", flatTable)
	s.topic("NAME.flats")
	config := s.file(strings.Replace(platform, "dimensions:\n", "dimensions:\n  flat: {topic: NAME.flats, group: NAME-f}\n", 1))
	shown := s.expect("migrate --check"+config, 0, "dim_flat_latest", "dim_developer_latest")
	if n := strings.Count(shown, "pinsync_positions"); n != 1 {
		t.Errorf("pinsync_positions is created %d times:\n%s", n, shown)
	}
}

func TestPrintedConfigGivesAFreshShellTheSameDefinition(t *testing.T) {
	s := newSite(t)
	s.postgres(projectTable)
	s.clickHouse("CREATE DATABASE NAME", flatTable)
	for _, file := range []string{
		"",
		platform,
		"handbook: {projects: none, group: 'null'}\ndimensions: {developer: {group: '1.10', table: labels}}",
		"handbook: {projects: built-in, group: \"a: #b\\t'\\\"\"}\noutbox: {format: {metadata: {MessageId: message-id}, time_zone: Asia/Tokyo}}",
		`
format:
  framing: schema-registry
  payload: $
  metadata: {created_at: $.Sent.At, traceparent: MT-Activity-Id}
  time_layout: "02.01.2006 15:04:05"
  time_zone: Europe/Moscow
handbook:
  format: {}
  fields: {city: {RegionId: none, Id: $._id}, country: {ShortName: $.none}}
  enums: {currency: {Code: {643: RUB, -1: "true", 0: "007", 1: "~"}}}
dimensions:
  developer: {fields: {LegalName: $.Имя, LogoFileId: none}, enums: {Status: {0: draft, 9: "On hold"}}}
  flat:
    format: {payload: $.Data}
    fields: {FlatId: $.FlatId, Address.City: $.Address.City, Kind: none}
    enums: {Address.City: {1: Kazan}}
`,
	} {
		s.expect("migrate --reconfigure"+s.file(file), 0)
		printed := s.expect("config", 0)
		if strings.HasPrefix(printed, "#") {
			t.Errorf("something is only a comment:\n%s", printed)
		}
		s.expect("migrate"+s.file(printed), 0)
		if again := s.expect("migrate --reconfigure"+s.file(printed), 0); strings.Contains(again, "in the store and") {
			t.Errorf("%s\ndiffers from\n%s\n%s", printed, file, again)
		}
	}
	for _, command := range []string{"verify flat", "get flat " + projectID, "run flat"} {
		s.expect(command, 2, `knows the dimension "flat"`, "`pinsync config > pinsync-stored.yaml`")
	}
	s.expect("verify flats", 2, `"flats" is not handbook or developer`)
}

func TestAnotherProgramsGoCodeAllowsOnlyLooking(t *testing.T) {
	s, _ := newPlatform(t)
	stock := s.program
	config := s.file("handbook: {dlq_topic: NAME.dlq, topics: {country: NAME.countries, region: NAME.regions, city: NAME.cities, currency: NAME.currencies}}\n" +
		"dimensions: {developer: {topic: NAME.developers}}")
	encode := func(p project.Project) ([]byte, error) { return []byte(p.Name), nil }
	s.program = host(
		postgrescli.Replica(postgrescli.Config{Decode: jsoncodec.DecodeHandbook, EncodeProject: encode}),
		clickhousecli.Developers(clickhousecli.DevelopersConfig{Decode: jsoncodec.DecodeDeveloper}),
	)
	s.expect("migrate --reconfigure"+config, 0)
	s.expect("migrate"+s.file(s.expect("config", 0)), 0)

	s.program = stock
	stored := s.file(s.expect("config", 0, "# handbook.decoder is Go code of ", "# handbook.projects is Go code of ", "# dimensions.developer.decoder is"))
	s.expect("get city 7"+stored, 1, "was not found")
	s.expect("dlq list handbook"+stored, 0)
	s.expect("status"+stored, 0, "NAME.cities")
	for _, command := range []string{"migrate", "verify handbook", "rebuild developer"} {
		s.expect(command+stored, 2, "only the program that has that code")
	}
}

func TestHostsConfigLeavesOutWhatTheHostWouldRefuse(t *testing.T) {
	s := newSite(t)
	s.postgres(projectTable)
	s.clickHouse("CREATE DATABASE NAME", flatTable)
	s.expect("migrate --reconfigure"+s.file(platform), 0)

	spec := &postgres.ProjectSpec{
		Schema: "public", Table: "Sites", Publish: []string{"Id", "City", "Rev"}, Actor: "00000000-0000-0000-0000-00000000b001",
		Columns: postgres.ProjectColumns{ID: "Id", Version: "Rev", CityID: "CityId", CityName: "City", UpdatedBy: "By", Deleted: "Gone"},
	}
	s.program = host(postgrescli.Replica(postgrescli.Config{ProjectSpec: spec}), clickhousecli.Declared(clickhousecli.DeclaredConfig{Name: "flat"}))
	printed := s.expect("config", 0, "# handbook.projects is left out", "# dimensions.developer is left out")
	s.expect("get project "+projectID+s.file(printed), 0, "Old")
}

func TestNamedStreamsRunWithoutTheOthersStore(t *testing.T) {
	s, config := newPlatform(t)
	s.connections = append(s.connections, "--clickhouse-dsn=")
	s.expect("migrate"+config, 0)
	s.expect("run"+config, 2, "name the streams to run")
	s.expect("migrate --check"+config, 1, "REFUSED: PINSYNC_CLICKHOUSE_DSN")
	s.start("run handbook outbox"+config).awaitReadiness(http.StatusOK, "ok")
}
