package process

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Get asks a running pinsync for a path, and returns the status and the body.
func Get(ctx context.Context, addr, path string) (int, string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+addr+path, nil)
	if err != nil {
		return 0, "", err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response.StatusCode, string(body), err
}

// Metrics holds the value of each series, as in `name{label="value"}`.
type Metrics map[string]float64

// Scrape reads the metrics of a running pinsync.
func Scrape(ctx context.Context, addr string) (Metrics, error) {
	_, body, err := Get(ctx, addr, "/metrics")
	metrics := Metrics{}
	for line := range strings.Lines(body) {
		if space := strings.LastIndexByte(line, ' '); err == nil && line[0] != '#' && space > 0 {
			metrics[line[:space]], err = strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)
		}
	}
	return metrics, err
}

// Sum adds up the series of a metric that have all the given labels, each written
// as `label="value"`.
func (m Metrics) Sum(metric string, labels ...string) (sum float64) {
	for series, value := range m {
		name, its, _ := strings.Cut(series, "{")
		if name == metric && !slices.ContainsFunc(labels, func(label string) bool { return !strings.Contains(its, label) }) {
			sum += value
		}
	}
	return sum
}

// PeakMemory returns the most resident bytes that a running process has had, or 0
// where there is no /proc. The figure from wait would include that of its parent.
func (s *Service) PeakMemory() int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return kibibytes << 10
}
