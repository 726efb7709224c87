package event_test

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestAnOutgoingEventHasThePlatformsHeaders(t *testing.T) {
	const id = "aaaaaaaa-bbbb-4ccc-8ddd-eeeeeeeeeeee"
	o := event.Outgoing{
		Topic: "projects", AggregateID: uuid.MustParse(id), AggregateType: "Project", Version: 12,
		OccurredAt: time.Date(2025, 3, 1, 13, 0, 0, 120_000_000, time.FixedZone("", 3*3600)),
		Trace:      event.Trace{Parent: parent, State: "a=1", CorrelationID: "c"},
		Payload:    []byte(`{}`),
	}
	equal(t, "record", o.Message(seed), event.Message{
		Topic: "projects", Key: []byte(id), Value: []byte(`{}`),
		Headers: headers(
			"MessageId", "0198c0de-1111-7222-8333-444455556666",
			"OccurredAt", "2025-03-01T10:00:00.1200000Z",
			"CreatedAt", "2025-03-01T10:00:00.1200000Z",
			"ContractVersion", "1",
			"AggregateId", id,
			"AggregateType", "Project",
			"Version", "12",
			"CorrelationId", "c",
			"traceparent", parent,
			"tracestate", "a=1",
		),
	})
}

func TestAResendStartsTheSameTrace(t *testing.T) {
	m := event.Outgoing{}.Message(seed)
	equal(t, "resend", event.Outgoing{}.Message(seed), m)
	equal(t, "traceparent", string(m.Header("traceparent")), seedParent)
	equal(t, "tracestate", m.Header("tracestate"), nil)
}
