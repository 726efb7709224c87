package cli_test

import (
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/cli/clickhousecli"
	"github.com/pin-chessboard/pinsync/adapters/cli/kafkacli"
	"github.com/pin-chessboard/pinsync/adapters/cli/postgrescli"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

func named(name string) cli.Part {
	return clickhousecli.Dimension(clickhousecli.Config[dimension.Developer]{Name: name, Decode: jsoncodec.DecodeDeveloper})
}

func host(parts ...cli.Part) cli.Program {
	return cli.Program{Name: "host", Version: "v7", Parts: append([]cli.Part{kafkacli.Broker()}, parts...)}
}

func TestHelpAndVersionDescribeTheHostAndReturn(t *testing.T) {
	program := host(postgrescli.Replica(postgrescli.Config{EncodeProject: jsoncodec.EncodeProject}), named("project"), named("layout_group"))
	for command, want := range map[string][]string{
		"--version":     {"host v7\n"},
		"--help":        {"Usage: host", "--layout-group-topic", "$PINSYNC_LAYOUT_GROUP_TOPIC", "dev-stats-dim-layout_group", "$PINSYNC_PROJECT_GROUP"},
		"verify --help": {"handbook, project or layout_group.", `Run "host --help"`},
		"get --help":    {"project, dim_project or"},
		"topics --help": {"that host writes"},
	} {
		t.Run(command, func(t *testing.T) {
			code, stdout, stderr := execute(t, program, nil, strings.Fields(command))
			if code != 0 || stderr != "" || strings.Contains(stdout, "pinsync") {
				t.Errorf("exit %d: %s%s", code, stderr, stdout)
			}
			for _, text := range want {
				if !strings.Contains(stdout, text) {
					t.Errorf("the output lacks %q:\n%s", text, stdout)
				}
			}
		})
	}
}

func TestMistakeInAHostsPartsOrSettingsGetsOneLineAndExit2(t *testing.T) {
	replica := postgrescli.Replica(postgrescli.Config{})
	for _, c := range []struct {
		program       cli.Program
		command, want string
	}{
		{host(), "status", "must hold a broker and a stream"},
		{cli.Program{Name: "host", Parts: []cli.Part{replica}}, "status", "must hold a broker and a stream"},
		{host(named("")), "status", "its name must be"},
		{host(named("a"), named("a")), "status", "have the setting --a-group"},
		{host(replica, named("outbox")), "status", "have the setting --outbox-topic"},
		{host(replica), "status", "PINSYNC_POSTGRES_DSN (--postgres-dsn): is not set"},
		{host(replica), "status --clickhouse-dsn=x", "(see host --help)"},
		{host(replica), "verify developer", `"developer"`},
		{host(named("a")), "run outbox", `"outbox"`},
		{host(named("a")), "migrate --clickhouse-dsn=clickhouse://127.0.0.1:1/db", "its Name"},
		{host(named("a")), "status --a-batch-size=0", "PINSYNC_A_BATCH_SIZE (--a-batch-size): must be above 0"},
		{host(named("a"), named("b")), "status --b-group=dev-stats-dim-a", "must differ from --a-group"},
		{host(named("a"), named("b")), "status --a-dlq-topic=x --b-topic=x", "is --a-dlq-topic already"},
	} {
		t.Run(c.want, func(t *testing.T) {
			code, stdout, stderr := execute(t, c.program, nil, strings.Fields(c.command))
			if code != 2 || stdout != "" || strings.Count(stderr, "\n") != 1 || !strings.HasPrefix(stderr, "host: ") || !strings.Contains(stderr, c.want) {
				t.Errorf("exit %d, standard output %q, standard error %q", code, stdout, stderr)
			}
		})
	}
}
