package main

import (
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/wiring"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func TestFormatWrittenInGoReadsAnEnvelope(t *testing.T) {
	settings := wiring.Settings{
		Format:   jsoncodec.Format{Payload: "$.message", Metadata: map[string]string{"MessageId": "$.messageId"}},
		Mappings: map[handbook.Kind]jsoncodec.Mapping{handbook.City: {Fields: map[string]string{"RegionId": "$.Region.Id"}}},
	}
	codec, err := wiring.NewHandbookCodec(settings)
	must(t, err)
	value := `{"messageId":"m","message":{"Id":1,"Name":"Astana","Region":{"Id":10},"ReplicaVersion":1}}`
	city, meta, err := codec.Decode(handbook.City, event.Message{Value: []byte(value)})
	must(t, err)
	if city.RegionID == nil || *city.RegionID != 10 || meta.MessageID != "m" {
		t.Errorf("got %+v and %+v", city, meta)
	}
}
