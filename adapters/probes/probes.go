// Package probes serves a service's /healthz and /readyz, as the run command does.
package probes

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/pin-chessboard/pinsync/app"
)

// Source is an *app.Service.
type Source interface {
	Started() error
	Ready() error
}

// Config configures the probes. The zero value works.
type Config struct {
	// Explain words the reason why a stream is not ready; default its Error.
	Explain func(error) string
}

// New returns the handler of these routes. No request changes anything, or asks a server.
//
//	GET /healthz                 200
//	GET /readyz                  200 if source is Ready; else 503, with a line for each stream that is not
//	GET /readyz?exclude=backlog  the same for Started
func New(source Source, cfg Config) http.Handler {
	if cfg.Explain == nil {
		cfg.Explain = error.Error
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.Handle("GET /readyz", readyz{source, cfg.Explain})
	return mux
}

type readyz struct {
	source  Source
	explain func(error) string
}

func (h readyz) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	check := h.source.Ready
	for _, excluded := range query["exclude"] {
		if excluded != "backlog" {
			http.Error(w, fmt.Sprintf("cannot exclude %q: the only value is backlog", excluded), http.StatusBadRequest)
			return
		}
		check = h.source.Started
	}
	if err := check(); err != nil {
		http.Error(w, h.lines(err), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (h readyz) lines(err error) string {
	reasons, ok := errors.AsType[app.NotReady](err)
	if !ok {
		reasons = app.NotReady{err}
	}
	lines := make([]string, len(reasons))
	for i, reason := range reasons {
		lines[i] = printableLine(h.explain(reason))
	}
	return strings.Join(lines, "\n")
}

// printableLine keeps an event's text, which a reason may quote, from steering a terminal.
func printableLine(text string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, strings.Join(strings.Fields(text), " "))
}
