package cli

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestAdviceGoesByAnErrorsCauseAndNotByItsText(t *testing.T) {
	for want, err := range map[string]error{
		"a: " + ports.ErrNotMigrated.Error() + ": if the DSN, the schema and the config file are the right ones, run `host migrate` to create the tables": fmt.Errorf("a: %w", ports.ErrNotMigrated),
		part.ErrAdoptable.Error() + ": `host migrate --adopt` takes it over if its shape fits, and every stream's consumer group with it":                 part.ErrAdoptable,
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

func TestEachRefusalGetsItsCure(t *testing.T) {
	group := func(reason error) error {
		return errors.Join(&definition.GroupRefusal{Section: "dimensions.layout-group", Group: "g", Reason: reason})
	}
	mismatch := func(stored string) error {
		return &definition.Mismatch{Differences: []definition.Difference{{Key: "handbook.projects", Stored: stored, Own: definition.BuiltIn}}}
	}
	for want, err := range map[string]error{
		"stop the program and run `host migrate --adopt`; otherwise give":                  group(definition.ErrForeignMember),
		"stopped for good, run `host migrate --adopt`":                                     group(definition.ErrForeignOffsets),
		"dimensions.layout-group.group in the config file or PINSYNC_LAYOUT_GROUP_GROUP; ": group(definition.ErrOtherCopy),
		"`host config > host-stored.yaml` and set PINSYNC_CONFIG=host-stored.yaml":         mismatch(definition.None),
		"only the program that has that code":                                              mismatch("Go code of x"),
		"`fields: {A: none}`: `host migrate --check`":                                      &definition.UnfilledColumns{Section: "s", Columns: []string{"A"}},
	} {
		if got := (adviser{"host"}).explain(err); !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestRebuildIsAdvisedOnlyForKeysThatDecideRows(t *testing.T) {
	for key, want := range map[string]bool{
		"handbook.group": false, "dimensions.a.dlq_topic": false, "outbox.format.payload": false,
		"handbook.topics.city": true, "handbook.projects.table": true, "dimensions.a.fields.group": true, "dimensions.group.topic": true,
	} {
		advice := adviser{"host"}.reconfigured("a", []definition.Difference{{Key: key}})
		if strings.Contains(advice, "`host rebuild a`") != want {
			t.Errorf("%s: %s", key, advice)
		}
	}
}
