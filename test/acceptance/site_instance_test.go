package acceptance

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/pin-chessboard/pinsync/test/process"
)

// instance is a running `pinsync run`.
type instance struct {
	*process.Service
	site          *site
	addr, logFile string
	killed        bool
}

// start returns once the instance serves HTTP. Unless it is killed, it must end
// cleanly on SIGTERM, at the latest when the test does.
func (s *site) start(parts ...string) *instance {
	s.Helper()
	in := &instance{site: s, addr: s.freeAddr(), logFile: filepath.Join(s.TempDir(), "log")}
	log, err := os.Create(in.logFile)
	must(s.T, err)
	defer log.Close()
	settings := append(slices.Clone(s.settings), "PINSYNC_HTTP_ADDR="+in.addr)
	in.Service, err = s.binary.Start(context.WithoutCancel(s.Context()), log, settings, append([]string{"run"}, parts...)...)
	must(s.T, err)
	s.Cleanup(func() {
		if in.stop(); s.Failed() {
			log := in.log()
			s.Logf("the log of %s ends:\n%s", in.addr, log[max(0, len(log)-4000):])
		}
	})
	s.eventually("the instance to start", func() bool { return in.status("/healthz") == http.StatusOK })
	return in
}

func (in *instance) stop() {
	in.site.Helper()
	_ = in.Signal(syscall.SIGCONT) // fails only if it has ended
	if state := in.Stop(syscall.SIGTERM); !state.Success() && !in.killed {
		in.site.Errorf("pinsync run ended with %s", state)
	}
}

func (in *instance) kill() {
	in.killed = true
	in.Stop(syscall.SIGKILL)
}

// status returns 0 if there is no answer.
func (in *instance) status(path string) int {
	status, _, _ := process.Get(in.site.Context(), in.addr, path)
	return status
}

func (in *instance) awaitReady() {
	in.site.Helper()
	in.site.eventually("/readyz", func() bool { return in.status("/readyz") == http.StatusOK })
}

func (in *instance) metric(name string, labels ...string) float64 {
	in.site.Helper()
	metrics, err := process.Scrape(in.site.Context(), in.addr)
	must(in.site.T, err)
	return metrics.Sum(name, labels...)
}

func (in *instance) awaitMetric(want float64, name string, labels ...string) {
	in.site.Helper()
	in.site.eventually(fmt.Sprint(name, labels, " to be ", want), func() bool { return in.metric(name, labels...) == want })
}

func (in *instance) awaitAbove(limit float64, name string, labels ...string) {
	in.site.Helper()
	in.site.eventually(fmt.Sprint(name, labels, " to pass ", limit), func() bool { return in.metric(name, labels...) > limit })
}

// awaitRetries waits for several more failures.
func (in *instance) awaitRetries() {
	in.site.Helper()
	in.awaitAbove(in.metric("pinsync_retries_total")+2, "pinsync_retries_total")
}

func (in *instance) log() string {
	log, err := os.ReadFile(in.logFile)
	must(in.site.T, err)
	return string(log)
}

// logged returns the given fields, joined by spaces, of each line with the message.
func (in *instance) logged(message string, fields ...string) (lines []string) {
	for text := range strings.Lines(in.log()) {
		var line map[string]json.RawMessage
		if json.Unmarshal([]byte(text), &line) != nil || string(line["msg"]) != `"`+message+`"` {
			continue
		}
		values := make([]string, len(fields))
		for i, field := range fields {
			values[i] = strings.Trim(string(line[field]), `"`)
		}
		lines = append(lines, strings.Join(values, " "))
	}
	return lines
}

func (in *instance) awaitLog(text string) {
	in.site.Helper()
	in.site.eventually(fmt.Sprintf("%q in the log", text), func() bool { return strings.Contains(in.log(), text) })
}
