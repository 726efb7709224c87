package cli_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/cli/postgrescli"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
)

func writeConfig(t *testing.T, text string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("f.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestMistakeInTheConfigFileGetsItsPlaceAndExit2(t *testing.T) {
	ownHandbook := host(postgrescli.Replica(postgrescli.Config{Decode: jsoncodec.DecodeHandbook}))
	for _, c := range []struct {
		program             cli.Program
		file, command, want string
	}{
		{pinsync(), "", "status --config absent", "PINSYNC_CONFIG (--config): open absent"},
		{pinsync(), "\n\"a\\e\": 1", "--config=f.yaml migrate", `f.yaml:2: a\x1b: unknown key`},
		{pinsync(), "handbook:\n  fields:\n    city:\n      Region: $.R", "run", "f.yaml:4: handbook.fields.city.Region: it is not one of Id,"},
		{pinsync(), "dimensions:\n  developer:\n    enums: {Version: {1: a}}", "topics", "f.yaml:3: dimensions.developer.enums.Version: it is not one of"},
		{pinsync(), "dimensions:\n  developers:", "status", "f.yaml:2: dimensions.developers: this program has only handbook, dimensions.developer, outbox"},
		{host(named("a")), "format: {payload: $.m}", "status", "f.yaml:1: format: it cannot apply to dimensions.a, which this program reads with a decoder of its own"},
		{pinsync(), "handbook:\n  topics: {cities: a}", "status", "f.yaml:2: handbook.topics.cities: unknown key; the keys here are country,"},
		{pinsync(), "outbox: {topic: a b}", "status", "f.yaml:1: outbox.topic: "},
		{pinsync(), "handbook: {fields: {city: {Name: none}}}", "status", "f.yaml:1: handbook.fields.city.Name: it cannot be none"},
		{pinsync(), "dimensions: {developer: }", "run --kafka-brokers=127.0.0.1:1 --postgres-dsn=postgres://u@127.0.0.1:1/d", "(--clickhouse-dsn): is not set, but f.yaml has dimensions.developer"},
		{pinsync(), "handbook: {group: g}", "run --kafka-brokers=127.0.0.1:1 --clickhouse-dsn=clickhouse://u@127.0.0.1:1/d", "(--postgres-dsn): is not set, but f.yaml has handbook"},
		{ownHandbook, "handbook:\n  fields: {city: {Id: $.A}}", "status", "f.yaml:2: handbook.fields: it cannot apply"},
	} {
		t.Run(c.want, func(t *testing.T) {
			writeConfig(t, c.file)
			settings := []string{"PINSYNC_CONFIG=f.yaml"}
			code, stdout, stderr := execute(t, c.program, settings, strings.Fields(c.command))
			if code != 2 || stdout != "" || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, c.want) {
				t.Errorf("exit %d, standard output %q, standard error %q", code, stdout, stderr)
			}
			if code, _, stderr := execute(t, c.program, settings, []string{"--help"}); code != 0 {
				t.Errorf("--help: exit %d: %s", code, stderr)
			}
		})
	}
}

func TestDocumentedConfigFileIsAccepted(t *testing.T) {
	page, err := os.ReadFile("../../docs/config.md")
	if err != nil {
		t.Fatal(err)
	}
	writeConfig(t, regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(string(page))[1])
	if code, _, stderr := execute(t, pinsync(), []string{dsn}, []string{"migrate", "--print", "--config", "f.yaml"}); code != 0 {
		t.Errorf("exit %d: %s", code, stderr)
	}
}
