package app_test

import (
	"bytes"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// lines logs at every level, without times.
func lines(into *strings.Builder) *slog.Logger {
	return slog.New(slog.NewTextHandler(into, &slog.HandlerOptions{
		Level: slog.LevelDebug,
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return a
		},
	}))
}

func TestTheHandbookLogsEachEventsOutcome(t *testing.T) {
	inWorld(t, func(w *world) {
		var logged strings.Builder
		w.addProject(1, 7, "Kazan")
		renamed := city(7, "Qazan", 2, "MessageId", "a")
		w.send(renamed, renamed, city(7, "Old", 1, "MessageId", "b"), city(8, " ", 1, "MessageId", "c"))
		w.run(w.handbook(app.HandbookConfig{Logger: lines(&logged)}))()
		for _, want := range []string{
			"level=INFO msg=consumed stream=handbook message_id=a kind=city id=7 version=2",
			"level=INFO msg=applied stream=handbook message_id=a",
			"level=INFO msg=skipped-duplicate stream=handbook message_id=a",
			"level=INFO msg=skipped-stale stream=handbook message_id=b",
			"level=INFO msg=name-refreshed stream=handbook message_id=a kind=city id=7 version=2 projects=1",
			"level=ERROR msg=dead-lettered stream=handbook message_id=c kind=city id=8",
		} {
			w.contains("log", logged.String(), want)
		}
	})
}

func TestAnEventsLinesHaveItsTraceID(t *testing.T) {
	inWorld(t, func(w *world) {
		const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
		var logged strings.Builder
		w.send(city(7, "Qazan", 2, "traceparent", "00-"+trace+"-00f067aa0ba902b7-01"), city(8, "Perm", 1, "traceparent", "junk"))
		w.run(w.handbook(app.HandbookConfig{Logger: lines(&logged)}))()
		w.equal("lines with the trace", strings.Count(logged.String(), "id=7 version=2 trace_id="+trace), 2)
		w.contains("log", logged.String(), "id=8 version=1\n")
	})
}

func TestOutcomesPastTheRateAreSummedUntilTheNextMinute(t *testing.T) {
	inWorld(t, func(w *world) {
		var logged strings.Builder
		backlog := slices.Repeat([]event.Message{city(1, "Omsk", 2, "MessageId", "a")}, 700)
		w.send(append(backlog, city(1, "Old", 1), city(2, "Perm", 1))...)
		stop := w.run(w.handbook(app.HandbookConfig{Logger: lines(&logged)}))
		w.pass(time.Minute)
		w.send(city(3, "Ufa", 1, "MessageId", "later"))
		stop()

		w.equal("events at info", strings.Count(logged.String(), "level=INFO msg=consumed"), 601)
		w.equal("events at debug", strings.Count(logged.String(), "level=DEBUG msg=consumed"), 102)
		w.contains("log", logged.String(), ":0:0-701 consumed=102 applied=1 skipped_duplicate=100 skipped_stale=1")
		w.contains("log", logged.String(), "level=INFO msg=applied stream=handbook message_id=later")
	})
}

func TestADimensionSumsItsWarningsPerBatch(t *testing.T) {
	inWorld(t, func(w *world) {
		var logged strings.Builder
		m := developer(1, "A", 1)
		m.Value = bytes.Replace(m.Value, []byte("Published"), []byte("Suspended"), 1)
		w.send(m, m, m, developer(2, " ", 1))
		w.run(w.dimension(app.DimensionConfig{Logger: lines(&logged)}))()
		for _, want := range []string{
			"level=WARN msg=unknown-enum stream=developer value=Suspended events=3",
			"level=ERROR msg=skipped-poison stream=developer id=" + guid(2).String(),
			"level=INFO msg=flushed stream=developer rows=1",
		} {
			w.contains("log", logged.String(), want)
		}
	})
}
