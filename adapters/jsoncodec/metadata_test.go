package jsoncodec_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func metadata(t *testing.T, headers ...string) event.Metadata {
	t.Helper()
	_, meta, err := jsoncodec.DecodeHandbook(handbook.City, message(cityJSON, headers...))
	must(t, err)
	return meta
}

func TestEverySpellingOfAGUIDIsOneMessageID(t *testing.T) {
	for _, id := range guidSpellings {
		for _, name := range []string{"MessageId", "message-id", "MESSAGE_ID"} {
			equal(t, name+" "+id, metadata(t, name, id).MessageID, guid)
		}
	}
}

func TestAMessageIDIsTextOfUpTo200Bytes(t *testing.T) {
	for _, id := range []string{"Rename-1", strings.Repeat("я", 100)} {
		equal(t, id, metadata(t, "MessageId", id).MessageID, id)
	}
	for _, id := range []string{"", " ", strings.Repeat("a", 201), "\xff", "a\x00", uuid.Nil.String()} {
		equal(t, id, metadata(t, "MessageId", id).MessageID, "")
	}
}

func TestEachStreamPrefersItsOwnTimeHeader(t *testing.T) {
	const occurred, created = "2025-03-01T10:00:00Z", "2025-03-01T10:00:00.123456789Z"
	later := ten.Add(123_456_789)
	for name, c := range map[string]struct {
		headers             []string
		handbook, dimension time.Time
	}{
		"both":                {[]string{"OccurredAt", occurred, "CreatedAt", created}, ten, later},
		"OccurredAt alone":    {[]string{"OccurredAt", occurred}, ten, ten},
		"CreatedAt alone":     {[]string{"CreatedAt", created}, later, later},
		"a blank CreatedAt":   {[]string{"OccurredAt", occurred, "CreatedAt", " "}, ten, ten},
		"a broken OccurredAt": {[]string{"OccurredAt", "soon", "CreatedAt", created}, later, later},
		"neither":             {nil, produced, produced},
	} {
		meta, err := jsoncodec.DimensionMetadata(message("", c.headers...))
		must(t, err)
		equal(t, name+", dimension", meta.Time, c.dimension)
		equal(t, name+", handbook", metadata(t, c.headers...).Time, c.handbook)
	}
}

func TestAnotherContractVersionIsReportedAndGoesOn(t *testing.T) {
	for sent, want := range map[string]string{"1": "", "1\r\n": "", "": "", "2": "2", "beta": "beta"} {
		equal(t, sent, metadata(t, "contract-version", sent).UnknownContract, want)
	}
}

func TestATraceIsPassedOnIfTextOfUpTo512Bytes(t *testing.T) {
	long := strings.Repeat("a", 512)
	equal(t, "good", metadata(t, "TraceParent", "p", "tracestate", long, "correlation_id", "c").Trace,
		event.Trace{Parent: "p", State: long, CorrelationID: "c"})
	equal(t, "bad", metadata(t, "traceparent", "\xff", "tracestate", long+"a", "CorrelationId", "\x00").Trace, event.Trace{})
}
