package cli

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestAdviceGoesByAnErrorsCauseAndNotByItsText(t *testing.T) {
	for want, err := range map[string]error{
		"a: " + ports.ErrNotMigrated.Error() + ": run `host migrate` to create the tables":     fmt.Errorf("a: %w", ports.ErrNotMigrated),
		part.ErrAdoptable.Error() + ": `host migrate --adopt` takes it over if its shape fits": part.ErrAdoptable,
		ports.ErrNoTopic.Error():       errors.New(ports.ErrNoTopic.Error()),
		"key `pinsync skip `":          errors.New("key `pinsync skip `"),
		"postgres://u:***@db is wrong": errors.New("postgres://u:hunter2@db is wrong"),
	} {
		if got := (adviser{"host"}).explain(err); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestHintsInLogsNameTheHostsBinary(t *testing.T) {
	for _, format := range []string{"json", "text"} {
		var out strings.Builder
		log, err := newLogger(&processSettings{LogLevel: "info", LogFormat: format}, newConsole(Program{Name: "host", Stderr: &out}))
		if err != nil {
			t.Fatal(err)
		}
		suspect := event.Suspect{Stream: "handbook", Origin: event.Origin{Topic: "cities", Partition: 1, Offset: 7}}
		log.Error("failed", "error", fmt.Errorf("user pinsync: %w; %w", ports.ErrNotMigrated, ports.ErrNoTopic), "hint", suspect)
		for _, want := range []string{"user pinsync: ", "`host migrate`", "`host topics`", "that host writes", "`host skip handbook cities:1:7`"} {
			if !strings.Contains(out.String(), want) {
				t.Errorf("the %s log lacks %q: %s", format, want, &out)
			}
		}
	}
}
