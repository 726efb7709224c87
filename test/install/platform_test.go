//go:build helm || buildah

package install

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

var binaryDir string

func TestMain(m *testing.M) { stacktest.Main(m, func() error { return os.RemoveAll(binaryDir) }) }

// password is in every secret of these tests, and must show nowhere.
const password = "c0rrect-h0rse"

// platform is what an operator starts from: three servers, an empty database, and the producers' topics.
type platform struct {
	*testing.T
	brokers, postgresDSN, clickHouseDSN string

	kafka *kgo.Client
	db    *pgx.Conn
	stats *stack.ClickHouse
}

func newPlatform(t *testing.T) *platform {
	t.Helper()
	if testing.Short() {
		t.Skip("needs servers, which -short rules out")
	}
	ctx := t.Context()
	servers, err := stack.Start(ctx, stack.Options{Progress: os.Stderr})
	must(t, err)
	t.Cleanup(func() { must(t, servers.Close()) })
	p := &platform{
		T: t, brokers: strings.Join(servers.Kafka.Brokers(), ","),
		clickHouseDSN: servers.ClickHouse.DSN("pin_dev_stats"), stats: servers.ClickHouse,
	}

	must(t, servers.Postgres.CreateDatabase(ctx, "pin"))
	adminDSN := servers.Postgres.DSN("pin")
	p.db, err = pgx.Connect(ctx, adminDSN)
	must(t, err)
	t.Cleanup(func() { _ = p.db.Close(context.WithoutCancel(ctx)) })
	p.exec("CREATE ROLE pinsync LOGIN PASSWORD '" + password + "'; GRANT CREATE ON DATABASE pin TO pinsync")
	p.postgresDSN = withPassword(t, adminDSN, "pinsync", password)

	p.kafka, err = kgo.NewClient(kgo.SeedBrokers(servers.Kafka.Brokers()...), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	must(t, err)
	t.Cleanup(p.kafka.Close)
	created, err := kadm.NewClient(p.kafka).CreateTopics(ctx, 2, 1, nil, sourceTopics...)
	must(t, err)
	must(t, created.Error())
	return p
}

func withPassword(t *testing.T, dsn, user, password string) string {
	t.Helper()
	u, err := url.Parse(dsn)
	must(t, err)
	u.User = url.UserPassword(user, password)
	return u.String()
}

func (p *platform) exec(sql string) {
	p.Helper()
	_, err := p.db.Exec(p.Context(), sql)
	must(p.T, err)
}

func (p *platform) produce(topic string, partition int32, value string) {
	p.Helper()
	must(p.T, p.kafka.ProduceSync(p.Context(), &kgo.Record{Topic: topic, Partition: partition, Value: []byte(value)}).FirstErr())
}

func (p *platform) produceCity(partition int32, id int, fields string) {
	p.Helper()
	p.produce(handbook.CitiesTopic, partition, fmt.Sprintf(`{"Id":%d,"ReplicaVersion":1,%s}`, id, fields))
}

func (p *platform) awaitCity(id int, name string) {
	p.Helper()
	stacktest.Eventually(p.T, "the city "+name, func() bool {
		var stored bool
		const query = "SELECT EXISTS (SELECT FROM chessboard.handbook_cities WHERE id = $1 AND name = $2)"
		must(p.T, p.db.QueryRow(p.Context(), query, id, name).Scan(&stored))
		return stored
	})
}

// wantBothStreamsAtWork sends an event to each store, and waits for its row.
func (p *platform) wantBothStreamsAtWork() {
	p.Helper()
	p.produceCity(0, 1, `"Name":"Kazan"`)
	p.produce(developers.Topic, 0, `{"Id":"00000000-0000-4000-8000-000000000001","Name":"Brick","Status":"Published","Version":1}`)
	p.awaitCity(1, "Kazan")
	stacktest.Eventually(p.T, "the developer", func() bool {
		names, err := p.stats.Query(p.Context(), "SELECT Name FROM pin_dev_stats.dim_developer")
		must(p.T, err)
		return strings.Contains(names, "Brick")
	})
}

// tool runs a program, with more NAME=value variables. Its error has what the program said.
func tool(ctx context.Context, env []string, name string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", name, err, stdout, &stderr)
	}
	return string(stdout), nil
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func noPassword(t *testing.T, what, text string) {
	t.Helper()
	if strings.Contains(text, password) {
		t.Errorf("%s shows the password:\n%s", what, text)
	}
}
