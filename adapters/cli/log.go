package cli

import (
	"log/slog"
	"os"
	"time"

	"github.com/lmittmann/tint"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
)

func newLogger(s *processSettings, con console) (*slog.Logger, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(s.LogLevel)); err != nil {
		return nil, setting.Bad("log-level", "%w", err)
	}
	renameHints := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == "error" || a.Key == "hint" {
			return slog.String(a.Key, con.hints.Replace(a.Value.String()))
		}
		return a
	}
	terminal := isTerminal(con.err)
	if s.LogFormat == "json" || s.LogFormat == "auto" && !terminal {
		return slog.New(slog.NewJSONHandler(safeJSON{con.err}, &slog.HandlerOptions{Level: level, ReplaceAttr: renameHints})), nil
	}
	// tint lets colour codes through, and attributes hold text from payloads.
	escape := func(groups []string, a slog.Attr) slog.Attr {
		a = renameHints(groups, a)
		if _, isError := a.Value.Any().(error); isError || a.Value.Kind() == slog.KindString {
			return slog.String(a.Key, printable(a.Value.String()))
		}
		return a
	}
	return slog.New(tint.NewTextHandler(con.err, &tint.Options{
		Level: level, TimeFormat: time.TimeOnly, NoColor: !terminal || os.Getenv("NO_COLOR") != "", ReplaceAttr: escape,
	})), nil
}
