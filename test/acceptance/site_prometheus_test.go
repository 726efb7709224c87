package acceptance

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/test/process"
	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

const prometheusConfig = `
global: {scrape_interval: 30s, evaluation_interval: 30s}
rule_files: [%q]
scrape_configs:
  - job_name: pinsync
    file_sd_configs: [{files: ["*.json"]}]
`

// prometheus is a real server with the shipped rules. It scrapes the targets that the files in dir list.
type prometheus struct{ addr, dir string }

func startPrometheus(t *testing.T) prometheus {
	addr, err := stack.FreeAddr()
	must(t, err)
	p := prometheus{addr: addr, dir: t.TempDir()}
	rules, err := filepath.Abs("../../deploy/prometheus/alerts.yml")
	must(t, err)
	config := filepath.Join(p.dir, "prometheus.yml")
	must(t, os.WriteFile(config, fmt.Appendf(nil, prometheusConfig, rules), 0o600))

	server, err := process.Binary("prometheus").Start(context.WithoutCancel(t.Context()), t.Output(), nil,
		"--config.file="+config, "--storage.tsdb.path="+t.TempDir(), "--web.listen-address="+addr, "--log.level=warn")
	must(t, err)
	t.Cleanup(func() { server.Stop(syscall.SIGTERM) })
	stacktest.Eventually(t, "Prometheus to start", func() bool {
		status, _, _ := process.Get(t.Context(), addr, "/-/ready")
		return status == http.StatusOK
	})
	return p
}

// query returns the labels of each series that expr gives.
func (p prometheus) query(t *testing.T, expr string) (series []map[string]string) {
	t.Helper()
	status, body, err := process.Get(t.Context(), p.addr, "/api/v1/query?query="+url.QueryEscape(expr))
	if err != nil || status != http.StatusOK {
		t.Fatalf("%s: %d %s (%v)", expr, status, body, err)
	}
	var answer struct {
		Data struct {
			Result []struct{ Metric map[string]string }
		}
	}
	must(t, json.Unmarshal([]byte(body), &answer))
	for _, result := range answer.Data.Result {
		series = append(series, result.Metric)
	}
	return series
}

// scene is a site that is one job of a Prometheus, with the settings of production.
type scene struct {
	*site
	prometheus prometheus
	// awaited are the alerts that the scene is about. Any other fails it.
	awaited []string
}

func (p prometheus) scene(t *testing.T, l layout) *scene {
	s := &scene{site: newSite(t, l), prometheus: p}
	s.set("PINSYNC_LOG_LEVEL=", "PINSYNC_RETRY_MIN=", "PINSYNC_RETRY_MAX=", "PINSYNC_CHECK_EVERY=",
		"PINSYNC_DEVELOPER_FLUSH_AFTER=", "PINSYNC_REPAIR=")
	return s
}

// pod starts an instance, and returns once it has been scraped.
func (s *scene) pod(parts ...string) *instance {
	s.Helper()
	in := s.start(parts...)
	targets := fmt.Sprintf(`[{"targets": [%q], "labels": {"namespace": "test", "job": %q, "pod": %[1]q}}]`, in.addr, s.name)
	must(s.T, os.Rename(s.file(targets), filepath.Join(s.prometheus.dir, in.addr+".json")))
	s.within(2*time.Minute, "a scrape", func() bool { return s.holds(fmt.Sprintf("up{pod=%q} == 1", in.addr)) })
	return in
}

// holds reports whether expr gives a series of the scene's.
func (s *scene) holds(expr string) bool {
	s.Helper()
	return slices.ContainsFunc(s.prometheus.query(s.T, expr), func(labels map[string]string) bool { return labels["job"] == s.name })
}

// alerts returns the firing ones, as in "DependencyDown ClickHouse".
func (s *scene) alerts() (all []string) {
	s.Helper()
	for _, labels := range s.prometheus.query(s.T, fmt.Sprintf(`ALERTS{alertstate="firing", job=%q}`, s.name)) {
		name := strings.TrimPrefix(labels["alertname"], "Pinsync")
		all = append(all, strings.TrimSpace(name+" "+labels["server"]+labels["kind"]+labels["dimension"]+labels["stream"]))
	}
	slices.Sort(all)
	return all
}

// within waits for cond, and fails at any alert that the scene has not awaited.
func (s *scene) within(limit time.Duration, what string, cond func() bool) {
	s.Helper()
	began := time.Now()
	for ; !cond(); time.Sleep(2 * time.Second) {
		firing := s.alerts()
		unexpected := slices.ContainsFunc(firing, func(alert string) bool { return !slices.Contains(s.awaited, alert) })
		if unexpected || time.Since(began) > limit {
			s.Fatalf("after %s of waiting for %s, the alerts are %q", time.Since(began).Round(time.Second), what, firing)
		}
	}
	s.Logf("%s after %s", what, time.Since(began).Round(time.Second))
}

// awaitAlerts waits until just these fire. They must be in order.
func (s *scene) awaitAlerts(limit time.Duration, want ...string) {
	s.Helper()
	s.awaited = slices.Concat(s.awaited, want)
	s.within(limit, fmt.Sprintf("the alerts %q", want), func() bool { return slices.Equal(s.alerts(), want) })
	s.awaited = want
}

// keepAlerts fails if the alerts change within d.
func (s *scene) keepAlerts(d time.Duration) {
	s.Helper()
	for began := time.Now(); time.Since(began) < d; time.Sleep(2 * time.Second) {
		if firing := s.alerts(); !slices.Equal(firing, s.awaited) {
			s.Fatalf("after %s, the alerts are %q and no longer %q", time.Since(began).Round(time.Second), firing, s.awaited)
		}
	}
}

var codeBlock = regexp.MustCompile("(?s)```(sh|sql)\n(.*?)\n```")

// step is a block of code under a heading of the runbook.
type step struct {
	heading string
	block   int
	// words are placeholders and their values, in turn.
	words []string
	// exits are the exit codes of its first lines. The others must give 0.
	exits []int
}

// follow runs a step as it stands in the runbook, and returns what it printed.
func (s *scene) follow(step step) (output string) {
	s.Helper()
	_, entry, _ := strings.Cut(s.repositoryFile("docs/operations.md"), "# "+step.heading+"\n")
	entry, _, _ = strings.Cut(entry, "\n#")
	block := codeBlock.FindAllStringSubmatch(entry, -1)[step.block]
	path := "PATH=" + filepath.Dir(string(s.binary)) + string(os.PathListSeparator) + os.Getenv("PATH")
	dir := s.TempDir()
	for i, line := range strings.Split(strings.NewReplacer(step.words...).Replace(block[2]), "\n") {
		if block[1] == "sql" {
			output += s.query(line) + "\n"
			continue
		}
		cmd := process.Binary("/bin/sh").Command(s.Context(), append(slices.Clone(s.settings), path), "-c", line)
		cmd.Dir = dir
		printed, err := cmd.CombinedOutput()
		want := 0
		if i < len(step.exits) {
			want = step.exits[i]
		}
		if cmd.ProcessState.ExitCode() != want {
			s.Fatalf("%s: %v, want exit %d:\n%s", line, err, want, printed)
		}
		output += string(printed)
	}
	s.Logf("%s:\n%s", step.heading, output)
	return output
}
