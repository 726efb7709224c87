package cli_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/cli/clickhousecli"
	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

// site is a shell that has only the connections to a test's own databases. In the texts that
// its methods take, NAME stands for the test's unique name.
type site struct {
	*testing.T
	name, postgresDSN string
	program           cli.Program
	connections       []string
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{T: t, name: stacktest.Name(t), postgresDSN: stacktest.PostgresDSN(t), program: pinsync()}
	s.program.Parts = append(s.program.Parts, clickhousecli.Listed())
	s.connections = []string{
		"--postgres-dsn=" + s.postgresDSN, "--clickhouse-dsn=" + stacktest.ClickHouse(t).DSN(s.name),
		"--kafka-brokers=" + strings.Join(stacktest.Kafka(t).Brokers(), ","),
	}
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) fill(text string) string { return strings.ReplaceAll(text, "NAME", s.name) }

// file writes a config file, and returns the flag that names it.
func (s *site) file(text string) string {
	s.Helper()
	path := filepath.Join(s.TempDir(), "f.yaml")
	s.must(os.WriteFile(path, []byte(s.fill(text)), 0o600))
	return " --config=" + path
}

// expect runs a command, and checks its exit code and that its two outputs have the texts.
func (s *site) expect(command string, wantCode int, texts ...string) (stdout string) {
	s.Helper()
	code, stdout, stderr := execute(s.T, s.program, nil, slices.Concat(strings.Fields(s.fill(command)), s.connections))
	if code != wantCode {
		s.Fatalf("%s: exit %d, want %d:\n%s%s", command, code, wantCode, stdout, stderr)
	}
	for _, text := range texts {
		wantText(s.T, stdout+stderr, s.fill(text))
	}
	return stdout
}

func wantText(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("%q is not in:\n%s", text, got)
		}
	}
}

func (s *site) postgres(statements string) {
	s.Helper()
	db, err := postgres.Open(s.postgresDSN)
	s.must(err)
	defer db.Close()
	_, err = db.DB.ExecContext(s.Context(), statements)
	s.must(err)
}

func (s *site) wantNoTable(name string) {
	s.Helper()
	s.postgres("DO $$ BEGIN ASSERT to_regclass('" + name + "') IS NULL, '" + name + " exists'; END $$")
}

func (s *site) clickHouse(statements ...string) {
	s.Helper()
	for _, statement := range statements {
		_, err := stacktest.ClickHouse(s.T).Query(s.Context(), s.fill(statement))
		s.must(err)
	}
}

// topic creates a topic with some values in it.
func (s *site) topic(name string, values ...string) {
	s.Helper()
	broker, err := kafka.NewBroker(kafka.Config{Brokers: stacktest.Kafka(s.T).Brokers(), Logger: slog.New(slog.DiscardHandler)})
	s.must(err)
	defer broker.Close()
	_, err = broker.CreateTopic(s.Context(), kafka.TopicSpec{Name: s.fill(name), Partitions: 1})
	s.must(err)
	for _, value := range values {
		s.must(broker.Publish(s.Context(), []event.Message{{Topic: s.fill(name), Value: []byte(value)}})[0])
	}
}

// service is a run command in the background.
type service struct {
	site *site
	addr string

	mu  sync.Mutex
	log strings.Builder
}

func (s *site) start(command string) *service {
	s.Helper()
	addr, err := stack.FreeAddr()
	s.must(err)
	running := &service{site: s, addr: addr}
	program := s.program
	program.Stderr = running
	args := slices.Concat(strings.Fields(s.fill(command)), s.connections, []string{"--http-addr=" + addr, "--check-every=50ms", "--log-format=text"})
	ctx, stop := context.WithCancel(s.Context())
	var wg sync.WaitGroup
	wg.Go(func() { program.Run(ctx, args...) })
	s.Cleanup(func() {
		stop()
		wg.Wait()
	})
	return running
}

func (r *service) Write(text []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(text)
}

func (r *service) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

// awaitReadiness waits until /readyz answers with a status and a text.
func (r *service) awaitReadiness(status int, text string) {
	r.site.Helper()
	request, err := http.NewRequestWithContext(r.site.Context(), http.MethodGet, "http://"+r.addr+"/readyz", nil)
	r.site.must(err)
	stacktest.Eventually(r.site.T, "/readyz to say "+text, func() bool {
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return err == nil && response.StatusCode == status && strings.Contains(string(body), text)
	})
}
