package event_test

import (
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestHeaderNamesIgnoreCaseAndSeparators(t *testing.T) {
	for name, want := range map[string]bool{
		"MessageId": true, "messageid": true, "MESSAGE_ID": true, "message-id": true, "_Message--Id_": true,
		"Message": false, "MessageIds": false, "Message Id": false, "x-message-id": false, "-": false, "": false,
	} {
		m := event.Message{Headers: headers(name, "1")}
		equal(t, name, m.Header(event.HeaderMessageID) != nil, want)
	}
}

func TestTheLastOfARepeatedHeaderCounts(t *testing.T) {
	m := event.Message{Headers: headers("MessageId", "first", "message-id", "last", "Other", "x")}
	equal(t, "value", string(m.Header("MessageId")), "last")
}

func TestSizeCountsKeyValueAndHeaders(t *testing.T) {
	m := event.Message{Topic: "ignored", Key: []byte("1"), Value: []byte("22"), Headers: headers("4444", "88888888")}
	equal(t, "size", m.Size(), 15)
}

func TestATallyCountsEachKnownOutcome(t *testing.T) {
	var tally event.Tally
	for i, outcome := range []event.Outcome{event.Applied, event.Duplicate, event.Stale, event.Tombstone, event.Dead, 0} {
		for range i + 1 {
			tally.Add(outcome)
		}
	}
	equal(t, "tally", tally, event.Tally{Applied: 1, Duplicate: 2, Stale: 3, Tombstones: 4, Dead: 5})
}
