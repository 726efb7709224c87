package probes_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/probes"
	"github.com/pin-chessboard/pinsync/app"
)

type source struct{ started, ready error }

func (s source) Started() error { return s.started }
func (s source) Ready() error   { return s.ready }

func TestRoutes(t *testing.T) {
	behind := source{ready: app.NotReady{errors.New("handbook: catching up"), errors.New("developer: bad\n\x1b[2Jname")}}
	down := source{started: errors.New("no store"), ready: errors.New("no store")}
	for _, test := range []struct {
		source source
		target string
		status int
		body   string
	}{
		{down, "/healthz", 200, "ok"},
		{source{}, "/readyz", 200, "ok"},
		{behind, "/readyz", 503, "handbook: catching up\ndeveloper: bad \uFFFD[2Jname"},
		{behind, "/readyz?exclude=backlog", 200, "ok"},
		{down, "/readyz?exclude=backlog", 503, "no store"},
		{source{}, "/readyz?exclude=store", 400, `cannot exclude "store": the only value is backlog`},
		{source{}, "/readyz?exclude=backlog&exclude=", 400, `cannot exclude "": the only value is backlog`},
		{source{}, "/readyz?exclude=%zz", 400, `invalid URL escape "%zz"`},
	} {
		response := httptest.NewRecorder()
		probes.New(test.source, probes.Config{}).ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, test.target, nil))
		if response.Code != test.status || response.Body.String() != test.body+"\n" {
			t.Errorf("%s answers %d %q, want %d %q", test.target, response.Code, response.Body, test.status, test.body)
		}
	}
}
