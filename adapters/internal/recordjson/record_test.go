package recordjson_test

import (
	"reflect"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/internal/recordjson"
	"github.com/pin-chessboard/pinsync/domain/definition"
)

func TestAStoredRecordKeepsItsKeys(t *testing.T) {
	const text = `{"section":"handbook","revision":2,"definition":{"group":"a"},"columns_checked":true,` +
		`"copy":"01000000-0000-0000-0000-000000000000","group":"a","claim":"held"}`
	want := definition.Record{
		Section: definition.Handbook, Revision: 2, Definition: definition.Definition{"group": "a"}, ColumnsChecked: true,
		Copy: uuid.UUID{1}, Group: "a", Claim: definition.Held,
	}
	if got, err := recordjson.Unmarshal([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Unmarshal gave %+v, %v; want %+v", got, err, want)
	}
	if got, err := recordjson.Marshal(want); err != nil || string(got) != text {
		t.Errorf("Marshal gave %s, %v; want %s", got, err, text)
	}
}
