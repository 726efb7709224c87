package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/ports"
)

func TestHintsInLogsNameTheHostsBinary(t *testing.T) {
	for _, format := range []string{"json", "text"} {
		var out strings.Builder
		log, err := newLogger(&processSettings{LogLevel: "info", LogFormat: format}, newConsole(Program{Name: "host", Stderr: &out}))
		if err != nil {
			t.Fatal(err)
		}
		log.Error("failed", "error", fmt.Errorf("user pinsync: %w; %w", ports.ErrNotMigrated, ports.ErrNoTopic))
		for _, want := range []string{"user pinsync: ", "`host migrate`", "`host topics`", "that host writes"} {
			if !strings.Contains(out.String(), want) {
				t.Errorf("the %s log lacks %q: %s", format, want, &out)
			}
		}
	}
}
