package cli

import (
	"log/slog"
	"os"
	"time"

	"github.com/lmittmann/tint"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/domain/event"
)

func newLogger(s *processSettings, con console) (*slog.Logger, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(s.LogLevel)); err != nil {
		return nil, setting.Bad("log-level", "%w", err)
	}
	advise := func(_ []string, a slog.Attr) slog.Attr {
		if a.Value.Kind() != slog.KindAny {
			return a
		}
		switch value := a.Value.Any().(type) {
		case error:
			return slog.String(a.Key, con.explain(value))
		case event.Suspect:
			return slog.String(a.Key, con.hint(value))
		}
		return a
	}
	terminal := isTerminal(con.err)
	if s.LogFormat == "json" || s.LogFormat == "auto" && !terminal {
		return slog.New(slog.NewJSONHandler(safeJSON{con.err}, &slog.HandlerOptions{Level: level, ReplaceAttr: advise})), nil
	}
	// tint lets colour codes through, and attributes hold text from payloads.
	escape := func(groups []string, a slog.Attr) slog.Attr {
		a = advise(groups, a)
		if a.Value.Kind() == slog.KindString {
			return slog.String(a.Key, printable(a.Value.String()))
		}
		return a
	}
	return slog.New(tint.NewTextHandler(con.err, &tint.Options{
		Level: level, TimeFormat: time.TimeOnly, NoColor: !terminal || os.Getenv("NO_COLOR") != "", ReplaceAttr: escape,
	})), nil
}
