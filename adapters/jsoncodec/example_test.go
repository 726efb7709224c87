package jsoncodec_test

import (
	"fmt"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func ExampleDecodeHandbook() {
	city, meta, err := jsoncodec.DecodeHandbook(handbook.City, event.Message{
		Headers: []event.Header{{Name: "message-id", Value: []byte("rename-1")}},
		Value:   []byte(`{"id": "551487", "name": "Казань", "replicaVersion": 2}`),
	})
	fmt.Println(city.Key(), city.Name, city.Version, meta.MessageID, err)

	_, _, err = jsoncodec.DecodeHandbook(handbook.City, event.Message{Value: []byte(`{"Id": 1, "Name": "Казань"}`)})
	fmt.Println(err)
	// Output:
	// city 551487 Казань 2 rename-1 <nil>
	// MISSING_FIELD: ReplicaVersion is missing
}

func ExampleParseObject() {
	o := jsoncodec.ParseObject([]byte(`{"name": "Tower A", "floors": "25", "dueAt": "2027-06-01T12:00:00+03:00", "rooms": [1, 2]}`))
	fmt.Println(o.Text("Name"), o.Int("Floors"), o.OptionalTime("DueAt"), string(o.Raw("Rooms")), o.Err())

	o.GUID("Name")
	fmt.Println(o.Err())
	// Output:
	// Tower A 25 2027-06-01 09:00:00 +0000 UTC [1, 2] <nil>
	// WRONG_TYPE: Name must be a GUID, not "Tower A"
}
