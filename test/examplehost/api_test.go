package main

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// The tests in this file need no server.

const (
	riversideID   = "00000000-0000-0000-0000-000000000001"
	riversidePath = "/projects/" + riversideID
	riversideBody = `{"Title":"Riverside","Floors":9,"CountryID":1,"RegionID":10,"CityID":100}`
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start keeps run going until the test ends.
func start(t *testing.T, run func(context.Context) error) {
	t.Helper()
	done := make(chan error, 1)
	go func() { done <- run(t.Context()) }()
	t.Cleanup(func() { must(t, <-done) })
}

// rig is a host whose topics hold a small handbook.
type rig struct {
	*testing.T
	*MemoryHost
}

func newRig(t *testing.T) rig {
	t.Helper()
	host, err := newMemoryHost(Settings{})
	must(t, err)
	r := rig{t, host}
	r.produce("countries", `{"Id":1,"Name":"Kazakhstan","ReplicaVersion":1}`)
	r.produce("regions", `{"Id":10,"Name":"Akmola","CountryId":1,"LastEventAt":"1999-01-01T00:00:00Z"}`)
	r.produce("cities", `{"Id":100,"Name":"Nur-Sultan","RegionId":10,"ReplicaVersion":1}`)
	r.produce("cities", `{"Id":101,"Name":"Kokshetau","RegionId":10,"ReplicaVersion":1}`)
	r.produce("cities", `{"Id":102,"Name":"Kosshy","RegionId":10,"ReplicaVersion":1,"IsArchived":true}`)
	r.produce("currencies", `{"Id":398,"Name":"Tenge","Code":"KZT","ReplicaVersion":1}`)
	return r
}

// whenReady runs test in fake time, on a host that has caught up.
func whenReady(t *testing.T, test func(rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.expect("GET /readyz", "", 503, "handbook: ")
		start(t, r.Service.Run)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		must(t, r.Service.WaitReady(ctx))
		r.expect("GET /readyz", "", 200, "ok")
		test(r)
	})
}

func (r rig) produce(kind, value string) {
	r.Helper()
	must(r.T, r.Broker.Publish(r.Context(), []event.Message{{Topic: "pin.handbook." + kind + ".v1", Value: []byte(value)}})[0])
}

func (r rig) expect(request, body string, status int, text string) {
	r.Helper()
	method, target, _ := strings.Cut(request, " ")
	response := httptest.NewRecorder()
	r.routes().ServeHTTP(response, httptest.NewRequestWithContext(r.Context(), method, target, strings.NewReader(body)))
	if response.Code != status || !strings.Contains(response.Body.String(), text) {
		r.Errorf("%s %s answers %d %q, want %d with %q", request, body, response.Code, response.Body, status, text)
	}
}

func TestASavedProjectFollowsARenameIntoTheDimension(t *testing.T) {
	whenReady(t, func(r rig) {
		r.expect("PUT "+riversidePath, riversideBody, 200, `"CityLabel":"Nur-Sultan"`)
		r.produce("cities", `{"Id":100,"Name":"Astana","RegionId":10,"ReplicaVersion":2}`)
		time.Sleep(time.Minute) // on the test's clock

		r.expect("GET "+riversidePath, "", 200, `"CityLabel":"Astana"`)
		rows, err := r.DimProject.Latest(r.Context(), uuid.MustParse(riversideID))
		must(r.T, err)
		if len(rows) != 1 || rows[0].City != "Astana" || rows[0].SourceVersion != 2 {
			r.Errorf("dim_project holds %+v", rows)
		}
	})
}

func TestOnlyAcceptedSavesArePublished(t *testing.T) {
	whenReady(t, func(r rig) {
		const project, price = "PUT " + riversidePath, "PUT " + riversidePath + "/price"
		r.expect("PUT /projects/riverside", riversideBody, 400, "UUID")
		r.expect(project, `{"Title":`, 400, "invalid request")
		r.expect(project, `{"Title":" ","Floors":9}`, 400, "Title")
		r.expect(project, strings.Replace(riversideBody, "100", "404", 1), 422, "CITY_NOT_FOUND")
		r.expect(price, `{"Price":5,"CurrencyID":398}`, 404, "")
		r.expect("GET "+riversidePath, "", 404, "")

		r.expect(project, riversideBody, 200, `"Revision":1`)
		r.expect(project, riversideBody, 409, "")
		r.expect(price, `{"Revision":1,"Price":5,"CurrencyID":840}`, 422, "CURRENCY_NOT_FOUND")
		r.expect(price, `{"Revision":1,"Price":5,"CurrencyID":398}`, 200, `"Price":5,"CurrencyID":398,"Revision":2`)
		time.Sleep(time.Minute) // on the test's clock
		if published := r.Broker.Messages("pin.chessboard.project-upserted.v1"); len(published) != 2 {
			r.Errorf("%d events are published, want 2", len(published))
		}
	})
}

func TestTheDropDownOffersCitiesThatMayBeChosen(t *testing.T) {
	whenReady(t, func(r rig) {
		r.expect("GET /regions/10/cities?prefix=Ko", "", 200, `{"Options":[{"Id":101,"Name":"Kokshetau"}]}`)
		r.expect("GET /regions/11/cities", "", 200, `{"Options":[]}`)
		r.expect("GET /regions/10/cities?after=!", "", 400, "")
	})
}

func TestShutdownFinishesTheRequestInHand(t *testing.T) {
	r := newRig(t)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	closing := closeNotifier{listener, make(chan struct{})}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopped := make(chan error, 1)
	go func() { stopped <- r.Host.Run(ctx, closing) }()
	must(t, r.Service.WaitReady(ctx))

	conn, err := new(net.Dialer).DialContext(ctx, "tcp", listener.Addr().String())
	must(t, err)
	defer conn.Close()
	responses := bufio.NewReader(conn)
	send := func(text string, want int) {
		_, err := fmt.Fprint(conn, text)
		must(t, err)
		response, err := http.ReadResponse(responses, nil)
		must(t, err)
		defer response.Body.Close()
		if response.StatusCode != want {
			t.Fatalf("the status is %d, want %d", response.StatusCode, want)
		}
	}
	const head = "PUT %s HTTP/1.1\r\nHost: host\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n"
	send(fmt.Sprintf(head, riversidePath, len(riversideBody)), http.StatusContinue)
	stop()
	<-closing.closed
	must(t, r.Service.Ready())
	send(riversideBody, http.StatusOK)
	must(t, <-stopped)
}

type closeNotifier struct {
	net.Listener
	closed chan struct{}
}

func (l closeNotifier) Close() error {
	close(l.closed)
	return l.Listener.Close()
}
