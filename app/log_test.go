package app_test

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/app"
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
			"level=DEBUG msg=consumed stream=handbook message_id=a kind=city id=7 version=2",
			"level=DEBUG msg=applied stream=handbook message_id=a",
			"level=DEBUG msg=skipped-duplicate stream=handbook message_id=a",
			"level=DEBUG msg=skipped-stale stream=handbook message_id=b",
			"level=INFO msg=name-refreshed stream=handbook message_id=a kind=city id=7 version=2 projects=1",
			"level=ERROR msg=dead-lettered stream=handbook message_id=c kind=city id=8",
		} {
			w.contains("log", logged.String(), want)
		}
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
