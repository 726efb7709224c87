package cli

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/portmock"
)

func TestStatusAdvisesOnAnOutboxWhoseTopicIsMissing(t *testing.T) {
	broker := memory.NewBroker()
	broker.CreateTopic("present", 1)
	outbox := &portmock.OutboxMock{BacklogFunc: func(context.Context) (ports.Backlog, error) {
		return ports.Backlog{Events: 1, Failing: 1, Reason: "refused"}, nil
	}}
	sys := &system{con: newConsole(Program{Name: "host"}), broker: broker}
	for topic, want := range map[string]string{
		"present": "refused",
		"missing": "refused: `host topics` checks them all, and with --create makes those that host writes",
	} {
		status, err := sys.outboxStatus(t.Context(), app.NewRelay(broker, outbox, app.RelayConfig{Topic: topic}))
		if err != nil || status.Reason != want {
			t.Errorf("%s: got %q, %v", topic, status.Reason, err)
		}
	}
}

func TestStatusNamesMembersLossesAndAnOpenTransaction(t *testing.T) {
	open := ports.OpenTransaction{Hidden: event.Span{Partition: event.Partition{Index: 2}, From: 10, To: 61}, Since: time.Now().Add(-time.Hour)}
	report := statusReport{Streams: []streamStatus{
		newStreamStatus("building", app.Status{
			Topics:  []app.TopicStatus{{Topic: "buildings", Lost: 100, OpenTransaction: open}},
			Members: []ports.Member{{ClientID: "pinsync", Host: "a", Partitions: 2}, {ClientID: "other\x1b[2J", Host: "b", Partitions: 1, Owner: definition.Owner{Foreign: true}}},
			Refusal: &definition.GroupRefusal{Section: "dimensions.building", Group: "g", Reason: definition.ErrForeignMember},
		}, adviser{"host"}),
		newStreamStatus("idle", app.Status{Topics: []app.TopicStatus{{Topic: "sound"}}}, adviser{"host"}),
	}}
	var out strings.Builder
	table := newTable(&out)
	report.table(table, "host")
	if err := table.Flush(); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`building +pinsync +a +2\n`, `building +other\\x1b\[2J +b +1 +FOREIGN`, `idle +none`,
		`buildings: a producer's open transaction has held up 51 offsets for 1h0m\S+, from offset 10 of partition 2`,
		`building: run waits, since the consumer group "g" is not this copy.s: .*host migrate --adopt`,
		"buildings: 100 offsets lost to retention; see `host verify building`.\n$",
	} {
		if !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("%s is not in:\n%s", want, &out)
		}
	}
}
