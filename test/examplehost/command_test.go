package main

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/test/process"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// asCommand makes the test binary run main, which saves a build.
const asCommand = "EXAMPLEHOST_AS_COMMAND"

// commandLine is the host's binary, set up for databases and topics of its own.
type commandLine struct {
	*testing.T
	running  // for its helpers; it runs no stream
	binary   process.Binary
	settings []string
}

func newCommandLine(t *testing.T) *commandLine {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	h := prepare(t)
	name := h.name
	c := &commandLine{T: t, running: h, binary: process.Binary(self), settings: []string{
		asCommand + "=1", "PINSYNC_HTTP_ADDR=127.0.0.1:0", "PINSYNC_KAFKA_BROKERS=" + strings.Join(h.settings.Kafka.Brokers, ","),
		"PINSYNC_POSTGRES_DSN=" + h.settings.Postgres.DSN, "PINSYNC_CLICKHOUSE_DSN=" + h.settings.ClickHouse.DSN,
		"PINSYNC_HANDBOOK_GROUP=" + name + ".handbook", "PINSYNC_HANDBOOK_DLQ_TOPIC=" + name + ".handbook-dlq",
		"PINSYNC_PROJECT_GROUP=" + name + ".project", "PINSYNC_PROJECT_DLQ_TOPIC=" + name + ".project-dlq",
		"PINSYNC_PROJECT_TOPIC=" + name + ".projects", "PINSYNC_OUTBOX_TOPIC=" + name + ".projects",
		"PINSYNC_PROJECT_FLUSH_AFTER=20ms", "PINSYNC_OUTBOX_POLL_EVERY=20ms",
	}}
	for _, kind := range handbookTopics {
		c.settings = append(c.settings, "PINSYNC_HANDBOOK_"+strings.ToUpper(kind)+"_TOPIC="+name+"."+kind)
	}
	return c
}

// expect runs a command, checks its exit code and that its output has each of
// want, and returns its standard output.
func (c *commandLine) expect(command string, code int, want ...string) string {
	c.Helper()
	result, err := c.binary.Run(c.Context(), c.settings, strings.Fields(command)...)
	must(c.T, err)
	output := result.Stdout + result.Stderr
	if result.ExitCode != code {
		c.Fatalf("%s: exit %d, want %d:\n%s", command, result.ExitCode, code, output)
	}
	for _, text := range want {
		if !strings.Contains(output, text) {
			c.Errorf("%s: the output lacks %q:\n%s", command, text, output)
		}
	}
	return result.Stdout
}

// await repeats a command until its output has want.
func (c *commandLine) await(command, want string) {
	c.Helper()
	stacktest.Eventually(c.T, command+" to show "+want, func() bool {
		result, err := c.binary.Run(c.Context(), c.settings, strings.Fields(command)...)
		must(c.T, err)
		return strings.Contains(result.Stdout, want)
	})
}

func TestCommandLineMendsTheHostsOwnTables(t *testing.T) {
	t.Parallel()
	c := newCommandLine(t)
	c.expect("get city 100", 2, "examplehost: ", "run `examplehost migrate`")
	c.expect("migrate --print", 0, "projects_by_city", "dim_project")
	c.expect("migrate", 0, "schema chessboard is migrated", "dim_project is migrated")
	c.expect("migrate", 0, "schema chessboard is up to date", "dim_project is up to date")
	c.expect("topics", 1, "`examplehost topics --create`")
	c.expect("topics --create --partitions=1", 0)

	service, err := c.binary.Start(t.Context(), t.Output(), c.settings, "run", "--repair=false") // The commands are to do it.
	must(t, err)
	defer func() {
		if state := service.Stop(syscall.SIGTERM); !state.Success() {
			t.Errorf("run ended with %v", state)
		}
	}()
	c.publish(t, c.name+".countries", `{"Id":1,"Name":"Kazakhstan","ReplicaVersion":1}`)
	c.publish(t, c.name+".regions", `{"Id":10,"Name":"Akmola","CountryId":1,"LastEventAt":"2022-01-01T00:00:00Z"}`)
	c.publish(t, c.name+".cities", `{"Id":100,"Name":"Astana","RegionId":10,"ReplicaVersion":1}`)
	c.await("get country 1", "Kazakhstan")
	c.await("get region 10", "Akmola")
	c.await("get city 100", "Astana")
	riverside := c.create(t, "Riverside", astana)
	c.awaitDimension(t, "Riverside\tAstana\t1")
	c.await("status --json", `"backlog": 0`)
	c.publish(t, c.name+".projects", `{"Id":"not a GUID"}`)
	c.await("dlq list project", c.name+".projects:0:1")
	c.expect("status", 0, "project dead letters:   1")
	c.expect("dlq replay project", 1)
	c.expect("dlq discard project --all", 0, "discarded:  1")

	_, err = stacktest.ClickHouse(t).Query(t.Context(), "TRUNCATE TABLE "+c.name+".dim_project")
	must(t, err)
	c.await("verify project", "1 row wrong or missing. Run `examplehost rebuild project`")
	c.expect("rebuild project", 0, "Rows repaired: 1.")
	c.expect("verify project", 0, "No drift.")
	c.awaitDimension(t, "Riverside\tAstana\t1")

	_, err = c.db.ExecContext(t.Context(), "UPDATE projects SET city_label = 'Tselinograd'")
	must(t, err)
	c.expect("verify handbook", 1, "Run `examplehost rebuild handbook`")
	c.expect("rebuild handbook", 0, "Projects refreshed: 1.")
	c.expect("verify handbook", 0, "No drift.")
	must(t, c.db.NewSelect().Model(&riverside).WherePK().Scan(t.Context()))
	if riverside.CityLabel != "Astana" || riverside.Revision != 2 {
		t.Errorf("the mended project is %+v", riverside)
	}
	c.awaitDimension(t, "Riverside\tAstana\t2")

	c.expect("get project "+riverside.ID.String(), 0, "CITY", "Astana")
	c.expect("get dim_project "+riverside.ID.String(), 0, "PROJECTID", "Riverside")
	type row struct {
		ProjectID     uuid.UUID `json:"ProjectId"`
		City          string
		SourceVersion int64
	}
	var rows []row
	must(t, json.Unmarshal([]byte(c.expect("get dim_project --json "+uuid.NewString()+" "+riverside.ID.String(), 1, "was not found")), &rows))
	if len(rows) != 1 || rows[0] != (row{riverside.ID, "Astana", 2}) {
		t.Errorf("get dim_project gave %+v", rows)
	}
}

func TestTheServiceAndItsBinaryHaveOneDefinition(t *testing.T) {
	t.Parallel()
	c := newCommandLine(t)
	c.expect("migrate --reconfigure", 0)

	must(t, c.Service.Migrate(t.Context()))

	otherHandbook, otherDimension := c.running.settings, c.running.settings
	otherHandbook.Streams.Handbook.CitiesTopic = c.name + ".towns"
	otherDimension.DimProject.Config.Topic = c.name + ".sites"
	for _, s := range []Settings{otherHandbook, otherDimension} {
		err := build(t, s).Service.Migrate(t.Context())
		if _, differs := errors.AsType[*definition.Mismatch](err); !differs {
			t.Errorf("a service with another topic gets %v", err)
		}
	}
}
