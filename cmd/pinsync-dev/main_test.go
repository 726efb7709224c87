package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, input string, args ...string) (string, error) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs servers, which -short rules out")
	}
	var out strings.Builder
	err := execute(t.Context(), args, console{in: strings.NewReader(input), out: &out, err: t.Output()})
	return out.String(), err
}

func wantMatches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("%q is not in:\n%s", pattern, text)
		}
	}
}

func TestDemoShowsEveryAct(t *testing.T) {
	t.Parallel()
	out, err := run(t, "", "demo")
	must(t, err)
	wantMatches(t, out, `1 +2 +3 +1\n`, "1 duplicate, 1 stale", "Green Quarter +Astana +2 +the rename's",
		`dim_project_latest.*\n +CityName +Projects\n +Astana +2\n +Kokshetau +1\n`,
		"Name is blank", "Steppe Group +- +Published", "different +yes +1 +city 102",
		"NOT complete: 1 row wrong or missing .*1 dead letter unresolved", "The copy is complete", "102 +Taraz")
}

func TestUpPrintsTheVariablesAndStopsWithItsContext(t *testing.T) {
	stacktest.Kafka(t)
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(execute(ctx, []string{"up"}, console{out: writer, err: t.Output()})) }()

	exports := make([]byte, 4096)
	n, err := reader.Read(exports)
	must(t, err)
	wantMatches(t, string(exports[:n]), `^export PINSYNC_KAFKA_BROKERS='.+'\nexport PINSYNC_POSTGRES_DSN='.+'\nexport PINSYNC_CLICKHOUSE_DSN='.+'\n$`)
	brokers := strings.Split(string(exports), "'")[1]
	_, err = run(t, `{"topic":"pin.handbook.cities.v1","key":"1","value":{}}`, "publish", "-", "--kafka-brokers", brokers)
	must(t, err)
	stop()
	_, err = io.Copy(io.Discard, reader)
	must(t, err)
}

func TestPublishTakesFilesAsEditorsSaveThemOrNamesTheLineAndSendsNothing(t *testing.T) {
	t.Parallel()
	brokers, topic := stacktest.Kafka(t).Brokers(), stacktest.Name(t)
	broker, err := kafka.NewBroker(kafka.Config{Brokers: brokers})
	must(t, err)
	defer broker.Close()
	_, err = broker.CreateTopic(t.Context(), kafka.TopicSpec{Name: topic, Partitions: 1})
	must(t, err)
	publish := func(content string) (string, error) {
		return run(t, content, "publish", "-", "--kafka-brokers", strings.Join(brokers, ","))
	}
	line := fmt.Sprintf(`{"topic":%q,"key":1,"headers":{"MessageId":"m"},"value":{"Name":"Орёл"}}`, topic)
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	fmt.Fprintln(zipper, line)
	must(t, zipper.Close())

	for content, want := range map[string]string{
		line + "\n\n{oops":                        "line 3: .*nothing was sent",
		line + "\n" + `{"topic":"no","value":{}}`: `line 2: there is no topic "no"`,
		zipped.String()[:zipped.Len()-5]:          "damaged gzip",
	} {
		_, err := publish(content)
		wantMatches(t, fmt.Sprint(err), want)
	}
	spellings := []string{line, "\uFEFF" + line + "\r\n", "\n \n" + line + "\n\n", zipped.String()}
	for _, content := range spellings {
		out, err := publish(content)
		must(t, err)
		wantMatches(t, out, " 1  events published")
	}

	bounds, err := broker.Bounds(t.Context(), topic)
	must(t, err)
	messages, _, err := broker.Read(t.Context(), bounds[0])
	must(t, err)
	var got []string
	for _, m := range messages {
		got = append(got, fmt.Sprintf("%s %s %s\n", m.Key, m.Header("MessageId"), m.Value))
	}
	if want := strings.Repeat(`1 m {"Name":"Орёл"}`+"\n", len(spellings)); strings.Join(got, "") != want {
		t.Errorf("the topic holds %q, want %q", got, want)
	}
}

func TestBenchRunsItsWorksAndChecksTheirRows(t *testing.T) {
	t.Parallel()
	out, err := run(t, "", "bench", "--kafka=kfake", "--rounds=1", "--scale=0.01", "handbook", "rename", "latency", "clocks", "rebuild")
	must(t, err)
	wantMatches(t, out, "to the ceiling +[0-9.]+", "to the bare statement +[0-9.]+", "project-upserted, to the baseline +[0-9.]+", "no time to rising +[0-9.]+", "rebuild")
}
