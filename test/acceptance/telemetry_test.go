package acceptance

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	trace "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/pin-chessboard/pinsync/test/process"
)

func TestMetricsExistAtZeroFromTheStart(t *testing.T) {
	s := newSite(t, layout{})
	metrics, err := process.Scrape(t.Context(), s.start().addr)
	must(t, err)
	for _, series := range []string{
		`chessboard_handbook_sync_lag_seconds{kind="country"}`, `chessboard_handbook_sync_lag_seconds{kind="region"}`,
		`chessboard_handbook_sync_lag_seconds{kind="city"}`, `chessboard_handbook_sync_lag_seconds{kind="currency"}`,
		"chessboard_handbook_sync_stale_events_total", "chessboard_handbook_sync_dlq_total",
		"chessboard_handbook_sync_contract_mismatch_total", "chessboard_handbook_name_refresh_projects_total",
		"dev_stats_dim_developer_upserted_total", `dev_stats_dim_ingest_lag_seconds{dimension="developer"}`,
		`dev_stats_dim_ingest_batch_size_count{dimension="developer"}`, `chessboard_sync_unknown_enum_total{dimension="developer"}`,
	} {
		if value, exists := metrics[series]; !exists || value != 0 {
			t.Errorf("%s is %v (exists: %t), want 0", series, value, exists)
		}
	}
}

func TestHTTPServerOnlyReads(t *testing.T) {
	s := handbookSite(t)
	in := s.start()
	for _, path := range []string{"/metrics", "/healthz", "/readyz"} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+in.addr+path, nil)
		must(t, err)
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		must(t, response.Body.Close())
		equal(t, "POST "+path, response.StatusCode, http.StatusMethodNotAllowed)
	}
	equal(t, "/debug/pprof/", in.status("/debug/pprof/"), http.StatusNotFound)
}

func TestSpansReachAnOTLPReceiverLinkedToTheirEventsTraces(t *testing.T) {
	s := newSite(t, layout{})
	var (
		mu    sync.Mutex
		spans []*trace.Span
	)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var request collector.ExportTraceServiceRequest
		if body, err := io.ReadAll(r.Body); err != nil || proto.Unmarshal(body, &request) != nil {
			t.Error("the receiver got something other than spans")
		}
		mu.Lock()
		defer mu.Unlock()
		for _, resource := range request.ResourceSpans {
			for _, scope := range resource.ScopeSpans {
				spans = append(spans, scope.Spans...)
			}
		}
	}))
	defer receiver.Close()
	s.set("OTEL_EXPORTER_OTLP_ENDPOINT=" + receiver.URL)
	s.addProjects(1, 1, 1, "Old")
	in := s.start()
	s.consume(city(1, "New", 1, "traceparent", traceParent), developer(1, "N", 1, "traceparent", traceParent))
	s.published()
	in.stop() // which flushes the spans

	mu.Lock()
	defer mu.Unlock()
	var got []string
	for _, span := range spans {
		line := span.Name
		if i := slices.IndexFunc(spans, func(parent *trace.Span) bool { return slices.Equal(parent.SpanId, span.ParentSpanId) }); i >= 0 {
			line += " in " + spans[i].Name
		}
		for _, link := range span.Links {
			line += " linked to " + hex.EncodeToString(link.TraceId)
		}
		got = append(got, line)
	}
	slices.Sort(got)
	equal(t, "spans", got, []string{
		"developer consume linked to " + traceID, "developer insert in developer consume",
		"handbook apply in handbook consume", "handbook consume linked to " + traceID, "handbook refresh in handbook apply",
		"outbox publish linked to " + traceID,
	})
	s.contains(header(s.read(projects)[0], "traceparent"), traceID)
}
