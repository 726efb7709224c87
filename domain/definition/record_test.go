package definition_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/definition"
)

func TestAStoredRecordKeepsItsKeys(t *testing.T) {
	const text = `{"section":"handbook","revision":2,"definition":{"group":"a"},"columns_checked":true,` +
		`"copy":"01000000-0000-0000-0000-000000000000","group":"a","claim":"held"}`
	want := definition.Record{
		Section: definition.Handbook, Revision: 2, Definition: keys{"group": "a"}, ColumnsChecked: true,
		Copy: uuid.UUID{1}, Group: "a", Claim: definition.Held,
	}
	var got definition.Record
	if err := json.Unmarshal([]byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}
