package cli_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestProbesAreReadyOnceEveryStreamHasCaughtUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		log, broker := slog.New(slog.DiscardHandler), memory.NewBroker()
		behind := func(name string) *app.Stream[dimension.Developer] {
			broker.CreateTopic(name, 1)
			if err := broker.Publish(ctx, []event.Message{{Topic: name, Key: []byte("a tombstone")}})[0]; err != nil {
				t.Fatal(err)
			}
			cfg := app.DimensionConfig{Topic: name, Logger: log}
			return app.NewDimensionIngest(name, broker, memory.NewDimension[dimension.Developer](), jsoncodec.DecodeDeveloper, cfg)
		}
		first, second := behind("first"), behind("second")
		probes := cli.NewProbes(cli.ProbesConfig{Gatherer: prometheus.NewRegistry(), Logger: log}, cli.StreamOf(first), cli.StreamOf(second))
		start := func(run func(context.Context) error) {
			go func() { _ = run(ctx) }()
			time.Sleep(time.Minute) // on the test's clock
		}
		expect := func(path string, want int) {
			t.Helper()
			response := httptest.NewRecorder()
			if probes.ServeHTTP(response, httptest.NewRequestWithContext(ctx, http.MethodGet, path, nil)); response.Code != want {
				t.Errorf("%s answers %d, want %d", path, response.Code, want)
			}
		}

		start(probes.Run)
		start(first.Run)
		expect("/healthz", http.StatusOK)
		expect("/metrics", http.StatusOK)
		expect("/readyz", http.StatusServiceUnavailable)
		start(second.Run)
		expect("/readyz", http.StatusOK)
	})
}

func TestProbesNameARelayThatIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		log, broker, store := slog.New(slog.DiscardHandler), memory.NewBroker(), memory.NewStore(nil)
		if _, err := app.NewRelay(broker, store, app.RelayConfig{Topic: "right", Logger: log}).Reconfigure(ctx); err != nil {
			t.Fatal(err)
		}
		relay := app.NewRelay(broker, store, app.RelayConfig{Topic: "wrong", Logger: log})
		go func() { _ = relay.Run(ctx) }()
		synctest.Wait()

		response := httptest.NewRecorder()
		cli.NewProbes(cli.ProbesConfig{Relay: relay}).ServeHTTP(response, httptest.NewRequestWithContext(ctx, http.MethodGet, "/readyz", nil))
		if response.Code != http.StatusServiceUnavailable {
			t.Errorf("/readyz answers %d", response.Code)
		}
		wantText(t, response.Body.String(), "outbox: ", `outbox.topic is "right" in the store and "wrong" here`)
	})
}
