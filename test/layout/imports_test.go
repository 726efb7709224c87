package layout

import (
	"slices"
	"strings"
	"testing"
)

const (
	domain = module + "/domain"
	ports  = module + "/ports"
	cli    = module + "/adapters/cli"

	recordJSON = module + "/adapters/internal/recordjson"
	version    = module + "/adapters/internal/version"

	uuid             = "github.com/google/uuid"
	wire             = "github.com/google/wire"
	tint             = "github.com/lmittmann/tint"
	kafkaClient      = "github.com/twmb/franz-go"
	bun              = "github.com/uptrace/bun"
	pgx              = "github.com/jackc/pgx"
	clickhouseClient = "github.com/uptrace/go-clickhouse"
	prometheus       = "github.com/prometheus"
	otel             = "go.opentelemetry.io"
	otlpClient       = otel + "/otel/exporters"
	kong             = "github.com/alecthomas/kong"
	jsonV2           = "github.com/go-json-experiment/json"
)

// helpers talk to no server, so app and any adapter may use them.
var helpers = []string{uuid, jsonV2, "github.com/cenkalti/backoff", "golang.org/x/sync", "golang.org/x/text", "github.com/shopspring/decimal"}

// commandLine is what adapters/cli and the packages beneath it may import: the use
// cases that they drive, the given adapters, and more.
func commandLine(adapters []string, more ...string) []string {
	allowed := slices.Concat([]string{domain, ports, module + "/app", cli}, helpers, more)
	for _, adapter := range adapters {
		allowed = append(allowed, module+"/adapters/"+adapter)
	}
	return allowed
}

// mayImport lists what each package of the library may import besides the standard
// library, with the packages beneath it. Packages in cmd and test may import anything.
var mayImport = map[string][]string{
	"domain":              {domain, uuid},
	"ports":               {domain},
	"ports/portmock":      {domain, ports, uuid},
	"ports/porttest":      {domain, ports, uuid, "github.com/google/go-cmp"},
	"app":                 append([]string{domain, ports, module + "/app/internal"}, helpers...),
	"adapters/clickhouse": append([]string{domain, ports, recordJSON, module + "/adapters/clickhouse/internal"}, helpers...),
	"adapters/jsoncodec":  append([]string{domain, ports, module + "/adapters/jsoncodec/internal", "github.com/go-faster/jx", "github.com/segmentio/asm"}, helpers...),
	"adapters/kafka":      append([]string{domain, ports, kafkaClient}, helpers...),
	"adapters/memory":     append([]string{domain, ports}, helpers...),
	"adapters/postgres":   append([]string{domain, ports, recordJSON, module + "/adapters/postgres/internal", bun, pgx, "golang.org/x/sys/unix"}, helpers...),
	"adapters/probes":     {module + "/app"},
	"adapters/telemetry":  append([]string{domain, ports, version, prometheus, otel}, helpers...),

	"adapters/clickhouse/internal/native": {domain, ports, clickhouseClient},
	"adapters/internal/recordjson":        {domain, uuid},
	"adapters/internal/version":           {},
	"adapters/jsoncodec/eventfile":        append([]string{domain, module + "/adapters/jsoncodec/internal"}, helpers...),
	"adapters/cli":                        commandLine([]string{"jsoncodec", "probes", "telemetry"}, version, kong, tint, prometheus, "github.com/schollz/progressbar", "golang.org/x/term"),
	"adapters/cli/internal/part":          commandLine([]string{"jsoncodec"}, otel+"/otel/trace"),
	"adapters/cli/internal/configfile":    append([]string{domain, ports, module + "/adapters/jsoncodec", "github.com/goccy/go-yaml"}, helpers...),
	"adapters/cli/internal/setting":       {"github.com/agnivade/levenshtein"},
	"adapters/cli/clickhousecli":          commandLine([]string{"clickhouse", "jsoncodec"}),
	"adapters/cli/kafkacli":               commandLine([]string{"kafka"}, kafkaClient),
	"adapters/cli/otlpcli":                commandLine(nil, otel),
	"adapters/wiring":                     {domain, ports, module + "/app", module + "/adapters/jsoncodec", wire},
	"adapters/wiring/clickhousewire":      {domain, ports, module + "/adapters/clickhouse", wire},
	"adapters/wiring/kafkawire":           {ports, module + "/adapters/kafka", wire},
	"adapters/wiring/memorywire":          {domain, ports, module + "/adapters/memory", wire},
	"adapters/wiring/postgreswire":        {ports, module + "/adapters/postgres", wire},
	"adapters/cli/postgrescli":            commandLine([]string{"postgres", "jsoncodec"}, bun, pgx),
}

var library = []string{"./domain/...", "./ports/...", "./app/...", "./adapters/..."}

func TestEachLayerImportsOnlyWhatItMay(t *testing.T) {
	for _, p := range list(t, library...) {
		layer := strings.TrimPrefix(p.ImportPath, module+"/")
		if within(p.ImportPath, domain) {
			layer = "domain"
		} else if within(layer, "app") {
			layer = "app"
		}
		if _, listed := mayImport[layer]; !listed { // An internal package goes by its adapter's rule.
			layer, _, _ = strings.Cut(layer, "/internal/")
		}
		allowed, known := mayImport[layer]
		if !known {
			t.Errorf("%s is not in mayImport", layer)
			continue
		}
		for _, imported := range p.Imports {
			if !standard(imported) && !within(imported, allowed...) {
				t.Errorf("%s imports %s", p.ImportPath, imported)
			}
		}
	}
}

func TestOnlyTheProviderSetsLinkWire(t *testing.T) {
	for _, p := range list(t, append([]string{"./cmd/pinsync"}, library...)...) {
		if slices.Contains(p.Deps, wire) && !within(p.ImportPath, module+"/adapters/wiring") {
			t.Errorf("%s links wire", p.ImportPath)
		}
	}
}

func TestNothingLinksWhatItDoesNotUse(t *testing.T) {
	forTests := []string{module + "/test", ports + "/portmock", ports + "/porttest", kafkaClient + "/pkg/kfake", "testing"}
	for _, test := range []struct {
		rule             string
		packages, banned []string
	}{
		{
			"the sets for a test link no client", []string{"./adapters/wiring", "./adapters/wiring/memorywire"},
			[]string{kafkaClient, bun, pgx, clickhouseClient, prometheus, otel, cli},
		},
		{"the set for Kafka links no other client", []string{"./adapters/wiring/kafkawire"}, []string{bun, pgx, clickhouseClient, cli}},
		{"the sets for PostgreSQL link no other client", []string{"./adapters/wiring/postgreswire"}, []string{kafkaClient, clickhouseClient, cli}},
		{"the sets for ClickHouse link no other client", []string{"./adapters/wiring/clickhousewire"}, []string{kafkaClient, bun, pgx, cli}},
		{"the commands link no client", []string{"./adapters/cli"}, []string{kafkaClient, bun, pgx, clickhouseClient, otlpClient}},
		{
			"commands without a dimension link nothing of ClickHouse",
			[]string{"./adapters/cli/kafkacli", "./adapters/cli/postgrescli", "./adapters/cli/otlpcli"},
			[]string{clickhouseClient, module + "/adapters/clickhouse"},
		},
		{"commands without a replica link nothing of PostgreSQL", []string{"./adapters/cli/kafkacli", "./adapters/cli/clickhousecli"}, []string{bun, pgx}},
		{"the fault run's oracle shares no code with pinsync", []string{"./test/fault/oracle"}, []string{module}},
		{"app links no client", []string{"./app"}, []string{kafkaClient, bun, pgx, clickhouseClient, prometheus, otel, "net/http"}},
		{"the probes link no command line and no client", []string{"./adapters/probes"}, []string{cli, kong, prometheus, otel, kafkaClient, bun, pgx, clickhouseClient}},
		{"the binary links nothing made for tests", []string{"./cmd/pinsync"}, forTests},
		{
			"a host of the replica links no ClickHouse client",
			[]string{"./app", "./adapters/postgres", "./adapters/kafka", "./adapters/jsoncodec"},
			slices.Concat(forTests, []string{clickhouseClient, prometheus, tint}),
		},
	} {
		t.Run(test.rule, func(t *testing.T) {
			for _, p := range list(t, test.packages...) {
				for _, linked := range p.Deps {
					if within(linked, test.banned...) {
						t.Errorf("%s links %s", p.ImportPath, linked)
					}
				}
			}
		})
	}
}
