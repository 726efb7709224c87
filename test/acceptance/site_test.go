package acceptance

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/test/process"
	"github.com/pin-chessboard/pinsync/test/proxy"
	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// The topics of a site, named as in their settings. Tests use these names, and the
// site adds its own before them.
const (
	countries        = "HANDBOOK_COUNTRIES"
	regions          = "HANDBOOK_REGIONS"
	cities           = "HANDBOOK_CITIES"
	currencies       = "HANDBOOK_CURRENCIES"
	letters          = "HANDBOOK_DLQ"
	projects         = "OUTBOX"
	developers       = "DEVELOPER"
	developerLetters = "DEVELOPER_DLQ"
)

var allTopics = []string{countries, regions, cities, currencies, letters, projects, developers, developerLetters}

const (
	postgresDSN   = "PINSYNC_POSTGRES_DSN"
	clickHouseDSN = "PINSYNC_CLICKHOUSE_DSN"
)

// site is one deployment: databases, topics and groups that no other test uses.
type site struct {
	*testing.T
	name     string
	binary   process.Binary
	settings []string
	kafka    *kgo.Client
	admin    *kadm.Client
	db       *pgxpool.Pool
	stats    *stack.ClickHouse
}

// layout says how a site differs from one with both stores and one partition a topic.
type layout struct {
	noPostgres, noClickHouse, notMigrated bool

	partitions map[string]int32
	configs    map[string]map[string]*string
	missing    []string
	// broker and stats replace the shared servers.
	broker *stack.Kafka
	stats  *stack.ClickHouse
}

func handbookSite(t *testing.T) *site  { return newSite(t, layout{noClickHouse: true}) }
func developerSite(t *testing.T) *site { return newSite(t, layout{noPostgres: true}) }

func newSite(t *testing.T, l layout) *site {
	t.Helper()
	if l.broker == nil {
		l.broker = stacktest.Kafka(t)
		t.Parallel()
	}
	binary, err := build()
	must(t, err)
	s := &site{T: t, name: stacktest.Name(t), binary: binary}
	s.kafka = s.connect(l.broker.Brokers())
	s.admin = kadm.NewClient(s.kafka)
	s.set("PINSYNC_KAFKA_BROKERS="+strings.Join(l.broker.Brokers(), ","), "PINSYNC_LOG_LEVEL=debug",
		"PINSYNC_HANDBOOK_GROUP="+s.group(cities), "PINSYNC_DEVELOPER_GROUP="+s.group(developers),
		"PINSYNC_RETRY_MIN=50ms", "PINSYNC_RETRY_MAX=200ms", "PINSYNC_CHECK_EVERY=1s", "PINSYNC_DEVELOPER_FLUSH_AFTER=50ms")
	s.set("PINSYNC_REPAIR=false") // A repair would hide what a consumer gets wrong.

	for _, topic := range allTopics {
		s.set("PINSYNC_" + topic + "_TOPIC=" + s.topic(topic))
		unused := l.noPostgres
		if strings.HasPrefix(topic, developers) {
			unused = l.noClickHouse
		}
		if !unused && !slices.Contains(l.missing, topic) {
			s.createTopic(topic, max(1, l.partitions[topic]), l.configs[topic])
		}
	}
	if !l.noPostgres {
		s.set(postgresDSN + "=" + stacktest.PostgresDSN(t))
		s.db, err = pgxpool.New(t.Context(), s.setting(postgresDSN)+"&search_path=chessboard")
		must(t, err)
		t.Cleanup(s.db.Close)
	}
	if !l.noClickHouse {
		if s.stats = l.stats; s.stats == nil {
			s.stats = stacktest.ClickHouse(t)
		}
		s.set(clickHouseDSN + "=" + s.stats.DSN(s.name))
		if l.notMigrated { // the engine does not survive a client that names an unknown database
			s.clickHouse("CREATE DATABASE {db}")
		}
	}
	if !l.notMigrated {
		s.run(0, "migrate")
	}
	return s
}

func (s *site) connect(brokers []string, opts ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(opts, kgo.SeedBrokers(brokers...), kgo.DisableClientMetrics(),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0), kgo.ProducerBatchMaxBytes(8<<20))...)
	must(s.T, err)
	s.Cleanup(client.Close)
	return client
}

// set adds NAME=value settings for the commands that follow. The last of a name wins.
func (s *site) set(settings ...string) { s.settings = append(s.settings, settings...) }

func (s *site) setting(name string) string {
	for _, setting := range slices.Backward(s.settings) {
		if value, ok := strings.CutPrefix(setting, name+"="); ok {
			return value
		}
	}
	return ""
}

func (s *site) topic(name string) string { return s.name + "." + strings.ToLower(name) }

func (s *site) group(topic string) string {
	if topic == developers || !slices.Contains(allTopics, topic) { // A dimension's group is named like its topic.
		return s.topic(topic)
	}
	return s.name + ".handbook"
}

// behindLink has later commands reach a database through a link that can be broken.
func (s *site) behindLink(dsnSetting string) *proxy.Link {
	addr := s.freeAddr()
	link, err := proxy.Start(addr, s.redirect(dsnSetting, addr, ""))
	must(s.T, err)
	s.Cleanup(link.Cut)
	return link
}

// redirect points a DSN at addr, with a new query unless that is empty. It returns
// the address that the DSN had.
func (s *site) redirect(dsnSetting, addr, query string) string {
	dsn, err := url.Parse(s.setting(dsnSetting))
	must(s.T, err)
	was := dsn.Host
	if dsn.Host = addr; query != "" {
		dsn.RawQuery = query
	}
	s.set(dsnSetting + "=" + dsn.String())
	return was
}

func (s *site) freeAddr() string {
	addr, err := stack.FreeAddr()
	must(s.T, err)
	return addr
}

func (s *site) heal(link *proxy.Link) { must(s.T, link.Heal(s.Context())) }

// run runs a command that must end with the given exit code.
func (s *site) run(exitCode int, args ...string) process.Result {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), stacktest.Patience)
	defer cancel()
	result, err := s.binary.Run(ctx, s.settings, args...)
	if err != nil || result.ExitCode != exitCode {
		s.Fatalf("pinsync %s: exit %d (%v), want %d:\n%s%s", strings.Join(args, " "), result.ExitCode, err, exitCode, result.Stdout, result.Stderr)
	}
	return result
}

// runJSON is run with --json, decoded.
func runJSON[T any](s *site, exitCode int, args ...string) (result T) {
	s.Helper()
	must(s.T, json.Unmarshal([]byte(s.run(exitCode, append(args, "--json")...).Stdout), &result))
	return result
}

func (s *site) eventually(what string, cond func() bool) {
	s.Helper()
	stacktest.Eventually(s.T, what, cond)
}

func (s *site) contains(text string, wants ...string) {
	s.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			s.Errorf("%q is not in:\n%s", want, text)
		}
	}
}
