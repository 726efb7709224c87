package jsoncodec_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func outgoing(payload string) event.Message {
	return event.Outgoing{AggregateID: uuid.UUID{1}, OccurredAt: ten, Payload: []byte(payload)}.Message(uuid.MustParse(guid))
}

func TestWhatAnEnvelopeWritesItsFormatReads(t *testing.T) {
	want, wantMeta, err := jsoncodec.DecodeHandbook(handbook.City, outgoing(cityJSON))
	must(t, err)
	for name, format := range map[string]jsoncodec.Format{
		"the default": {},
		"nested":      {Payload: "$.body.event", Metadata: map[string]string{"MessageId": "$.body.id", "traceparent": "MT-Activity-Id"}},
		"beside":      {Metadata: map[string]string{"MessageId": "$.meta.id", "OccurredAt": "$.meta.at"}},
		"local time":  {TimeLayout: "02.01.2006 15:04:05", TimeZone: time.FixedZone("", 3*3600)},
	} {
		envelope, err := jsoncodec.NewEnvelope(format)
		must(t, err)
		m, err := envelope.Wrap(outgoing(cityJSON))
		must(t, err)
		got, meta, err := handbookCodec(t, format, jsoncodec.Mapping{}).Decode(handbook.City, m)
		must(t, err)
		equal(t, name+", event", got, want)
		equal(t, name+", metadata", meta, wantMeta)
	}
}

func TestAnItemIsOnlyWhereTheEnvelopePutsIt(t *testing.T) {
	envelope, err := jsoncodec.NewEnvelope(jsoncodec.Format{Payload: "$.message", Metadata: map[string]string{"MessageId": "$.messageId"}})
	must(t, err)
	m, err := envelope.Wrap(outgoing(`{"Id":1}`))
	must(t, err)
	equal(t, "value", string(m.Value), `{"messageId":"`+guid+`","message":{"Id":1}}`)
	equal(t, "headers", []string{string(m.Header("MessageId")), string(m.Header("ContractVersion"))}, []string{"", "1"})
	if _, err := envelope.Wrap(outgoing("not JSON")); err == nil {
		t.Error("a payload that is not JSON was wrapped")
	}
}

func TestAnEnvelopeCannotPutTwoThingsInOnePlace(t *testing.T) {
	for want, format := range map[string]jsoncodec.Format{
		"framing":              {Framing: jsoncodec.SchemaRegistry},
		"overlaps the payload": {Payload: "$.a", Metadata: map[string]string{"MessageId": "$.a.id"}},
		"taken by MessageId":   {Metadata: map[string]string{"MessageId": "$.id", "CorrelationId": "$.ID"}},
		"taken by CreatedAt":   {Metadata: map[string]string{"MessageId": "created_at"}},
	} {
		if _, err := jsoncodec.NewEnvelope(format); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
