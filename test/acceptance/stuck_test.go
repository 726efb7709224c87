package acceptance

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

func TestStuckEventIsNamedSkippedAndReplayedLater(t *testing.T) {
	s := handbookSite(t)
	mend := s.trigger("INSERT ON handbook_cities", "IF NEW.id = 3 THEN RAISE 'no' USING ERRCODE = '58030'; END IF")
	s.produce(series(5, func(i int) *kgo.Record { return city(i, "N", 1) })...)
	in, stuck := s.start(), s.topic(cities)+":0:2"
	in.awaitLog("`pinsync skip handbook " + stuck + "`")
	s.wantRows("SELECT id FROM handbook_cities ORDER BY id", "1", "2")
	s.contains(s.run(2, "skip", "handbook", s.topic(cities)+":0:0").Stderr, "already past")

	s.contains(s.run(0, "skip", "handbook", stuck).Stdout, "pinsync dlq replay handbook --id "+stuck)
	s.awaitCommitted(cities)
	s.wantRows("SELECT id FROM handbook_cities ORDER BY id", "1", "2", "4", "5")
	equal(t, "letters", s.letterCodes(letters), []string{"SKIPPED"})

	mend()
	s.run(0, "dlq", "replay", "handbook", "--id", stuck)
	s.wantRows(countCities, "5")
	s.run(0, "verify", "handbook", "--strict")
}

func TestRecordBatchPastTheLimitWaitsForAHigherOneAndSparesTheRest(t *testing.T) {
	s := newSite(t, layout{noClickHouse: true, partitions: map[string]int32{cities: 2}})
	s.set("PINSYNC_KAFKA_MAX_BATCH_BYTES=100000")
	s.produce(city(1, "Large", 1, "padding", strings.Repeat("x", 200_000)))
	in, refusal := s.start(), s.topic(cities)+": partition 0: the record batch at offset 0 inflates"
	in.awaitLog(refusal)
	s.produce(inPartition(1, city(2, "Goes on", 1)))
	s.awaitRows(allCities, "2|Goes on|1")
	in.awaitAbove(0, handbookLag, `kind="city"`)
	s.contains(s.run(2, "verify", "handbook").Stderr, refusal, "PINSYNC_KAFKA_MAX_BATCH_BYTES")

	in.stop()
	s.set("PINSYNC_KAFKA_MAX_BATCH_BYTES=300000")
	s.start()
	s.awaitRows(allCities, "1|Large|1", "2|Goes on|1")
}

func TestStatusPrintsTheRestWhenOneStreamFails(t *testing.T) {
	s := newSite(t, layout{})
	s.clickHouse("DROP TABLE {db}.dim_developer")
	result := s.run(2, "status")
	s.contains(result.Stdout, s.topic(cities), "outbox:")
	s.contains(result.Stderr, "developer: ", "pinsync migrate")

	report := runJSON[struct {
		Streams []struct{ Stream string }
		Errors  map[string]string
	}](s, 2, "status")
	equal(t, "streams", report.Streams, []struct{ Stream string }{{"handbook"}})
	s.contains(report.Errors["developer"], "pinsync migrate")
}

func TestUnsupportedOTelValuesAreOnlyWarnings(t *testing.T) {
	s := handbookSite(t)
	var exported atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { exported.Store(true) }))
	defer receiver.Close()
	s.set("OTEL_EXPORTER_OTLP_ENDPOINT="+receiver.URL, "OTEL_TRACES_EXPORTER=OTLP, console",
		"OTEL_EXPORTER_OTLP_PROTOCOL=http/json", "OTEL_RESOURCE_ATTRIBUTES=team=maps,")
	in := s.start()
	s.consume(city(1, "N", 1))
	in.stop() // which flushes the spans

	equal(t, "exported", exported.Load(), true)
	s.contains(in.log(), `"ignored":"console"`, "OTEL_RESOURCE_ATTRIBUTES")
}

func TestClosedPipeEndsACommandButNotRun(t *testing.T) {
	s := handbookSite(t)
	reader, closed, err := os.Pipe()
	must(t, err)
	defer closed.Close()
	must(t, reader.Close())

	service, err := s.binary.Start(t.Context(), closed, append(slices.Clone(s.settings), "PINSYNC_HTTP_ADDR=127.0.0.1:0"), "run")
	must(t, err)
	s.consume(city(1, "N", 1))
	equal(t, "the end of run", service.Stop(syscall.SIGTERM).String(), "exit status 0")

	var stderr strings.Builder
	status := s.binary.Command(t.Context(), s.settings, "status")
	status.Stdout, status.Stderr = closed, &stderr
	_ = status.Run() // its state says more
	equal(t, "the end of status", status.ProcessState.String()+stderr.String(), "signal: broken pipe")
}

func TestJSONEscapesWhatATerminalWouldObey(t *testing.T) {
	const name = "А\u009b31m\u202e\u2066\u007f"
	s := handbookSite(t)
	in := s.start()
	quoted, err := json.Marshal(name)
	must(t, err)
	s.consume(record(cities, "1", `{"Id":1,"ReplicaVersion":1,"CountryId":1,"IsArchived":false,"Name":`+string(quoted)+`}`),
		record(cities, name, `{"Name":`+string(quoted)+`}`, "MessageId", name))

	for source, text := range map[string]string{
		"get": s.run(0, "get", "city", "1", "--json").Stdout, "dlq list": s.run(0, "dlq", "list", "handbook", "--json").Stdout, "the log": in.log(),
	} {
		if strings.ContainsAny(text, "\u009b\u202e\u2066\u007f") || !strings.Contains(text, `А\u009b31m\u202e\u2066\u007f`) {
			t.Errorf("%s: %+q", source, text)
		}
	}
	equal(t, "name", runJSON[[]struct{ Name string }](s, 0, "get", "city", "1")[0].Name, name)
}
